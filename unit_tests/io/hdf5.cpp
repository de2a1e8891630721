#include "io/parsed.hpp"
#include "support/hdf5_files.hpp"

namespace torsor::test {
namespace {

class IoHdf5 : public testing::Test {
protected:
  /// A compressed dataset that counts up from 0.
  void add(const char* name, hid_t type, const std::vector<hsize_t>& shape) const {
    add_dataset(file, name, type, shape, counting(4096).data(), H5T_NATIVE_DOUBLE,
                std::vector<hsize_t>(shape.size(), shape.size() > 1 ? 2 : 1));
  }

  io::BoxTable open(const std::string& dataset = "", const std::vector<Field>& fields = {}) {
    return io::open_boxes(io::Location(file + dataset), {budget, fields});
  }

  std::string refusal(const std::string& dataset = "", const std::vector<Field>& fields = {}) {
    return error_of([&] { open(dataset, fields).boxes->values(); });
  }

  ScratchFolder folder;
  std::string file = folder.path("boxes.h5");
  io::Budget budget{8 << 20};
};

TEST_F(IoHdf5, ReadsAnyNumericTypeAndKeepsItsPrecision) {
  add("scene/corners", H5T_IEEE_F32BE, {2, 8, 3});
  EXPECT_EQ(open().boxes->values(), counting(48));
  EXPECT_TRUE(open().boxes->single_precision);
  add("whole", H5T_STD_I16LE, {3, 7});
  EXPECT_EQ(open(":/whole").boxes->values(), counting(21));
  EXPECT_FALSE(open(":whole").boxes->single_precision);

  const Handle half(H5Tcopy(H5T_IEEE_F32LE));
  H5Tset_fields(half.get(), 15, 10, 5, 0, 10);
  H5Tset_size(half.get(), 2);
  H5Tset_ebias(half.get(), 15);
  add("half", half.get(), {5, 24});
  std::vector<float> row(24);
  open(":/half").boxes->read(3, 1, row.data());
  EXPECT_EQ(row.back(), 95);
  EXPECT_EQ(open(":/half").boxes->shape, (detail::Shape{5, 8, 3}));
}

TEST_F(IoHdf5, FieldsAreTheDatasetsBesideTheBoxes) {
  const char* const classes[] = {"Car", "Fußgänger", "Car"};
  const std::int64_t stamps[] = {1'700'000'000'000'000'001, 1'700'000'000'000'000'002, 5};
  add("boxes", H5T_NATIVE_DOUBLE, {3, 7});
  add_dataset(file, "Scores", H5T_IEEE_F32BE, {1, 3}, counting(3).data());
  add_dataset(file, "class", io::text_type().get(), {3}, static_cast<const void*>(classes),
              io::text_type().get());
  add_dataset(file, "frame_id", H5T_STD_I64BE, {3, 1}, stamps, H5T_NATIVE_INT64);
  {
    const io::BoxTable table = open("", every_field);
    EXPECT_EQ(table.find(Field::score)->values(), counting(3));
    EXPECT_EQ(table.find(Field::class_name)->names().at(1), classes[1]);
    EXPECT_EQ(table.find(Field::frame)->names().at(1), "1700000000000000002");
    EXPECT_EQ(table.find(Field::ignored), nullptr);
  }

  const Handle padded(H5Tcopy(H5T_FORTRAN_S1));
  H5Tset_size(padded.get(), 4);
  add("other/boxes", H5T_NATIVE_DOUBLE, {3, 7});
  add_dataset(file, "other/type", padded.get(), {3}, "Car TramCar ", padded.get());
  add("other/ignore", H5T_NATIVE_INT, {3});
  add("other/score", H5T_NATIVE_INT, {4});
  EXPECT_THAT(open(":/other", {Field::class_name}).find(Field::class_name)->names(),
              testing::ElementsAre("Car", "Tram"));
  EXPECT_THAT(refusal(":/other", {Field::ignored}),
              HasSubstr("/other/ignore, row 2: the value is neither 0 nor 1"));
  EXPECT_THAT(refusal(":/other", {Field::score}), HasSubstr("has shape (4), but must have (3)"));
}

TEST_F(IoHdf5, ErrorsSayWhatIsThere) {
  add("a", H5T_NATIVE_DOUBLE, {10, 5});
  add_dataset(file, "huge", H5T_NATIVE_DOUBLE, {hsize_t{1} << 41, 10}, nullptr);
  add_dataset(file, "text", H5T_C_S1, {2, 7}, "fourteen bytes", H5T_C_S1);
  EXPECT_THAT(refusal(), HasSubstr("holds 3 datasets"));
  EXPECT_THAT(refusal(":/b"), HasSubstr("has no dataset /b. It has: /a, /huge, /text"));
  EXPECT_THAT(refusal(":/a"), HasSubstr("has shape (10, 5), but must have (N, 10) or (N, 7) or "
                                        "(N, 8, 3) or (N, 24). It looks transposed"));
  EXPECT_THAT(refusal(":/huge"), HasSubstr("at most 2^40 rows"));
  EXPECT_THAT(refusal(":/text"), HasSubstr("neither floating-point numbers nor integers"));
  add_dataset(file, "hollow", H5T_NATIVE_DOUBLE, {hsize_t{1} << 30, 10}, nullptr);
  EXPECT_THAT(refusal(":/hollow"), HasSubstr("never written"));
  add_dataset(file, "lump", H5T_NATIVE_DOUBLE, {1 << 20, 10}, nullptr, 0, {1 << 20, 10});
  EXPECT_THAT(refusal(":/lump"), HasSubstr("a compressed chunk of " + file + ":/lump must fit"));
  std::filesystem::resize_file(file, 1000);
  EXPECT_THAT(refusal(":/a"), HasSubstr("is damaged"));
}

TEST_F(IoHdf5, ADamagedChunkIsNamedByItsRows) {
  add_dataset(file, "boxes", H5T_NATIVE_DOUBLE, {400, 10}, counting(4000).data(), H5T_NATIVE_DOUBLE,
              {400, 10});
  std::string bytes = contents_of(file);
  folder.write("boxes.h5", bytes.replace(bytes.size() - 500, 8, "damaged!"));
  EXPECT_THAT(refusal(), HasSubstr("cannot read rows 0 to 399 of " + file + ":/boxes"));
}

/// Has the files that h5py, pandas and a writer of MATLAB's format saved.
class IoSaved : public testing::Test {
protected:
  void SetUp() override { folder.copy_data("saved"); }

  Parsed read(const std::string& input, const std::string& columns = "") const {
    return boxes_at(folder.path(input), every_field, columns);
  }

  std::string refusal(const std::string& input) const {
    return error_of([&] { read(input); });
  }

  ScratchFolder folder;
};

TEST_F(IoSaved, TablesWithNamedColumnsAreReadByTheirNames) {
  for (const char* input :
       {"types.h5:/compound", "pandas.h5:/appendable", "pandas.h5:/appendable/table",
        "pandas.h5:/categories", "pandas.h5:/pickled"}) {
    SCOPED_TRACE(input);
    expect_saved_table(read(input));
  }
  EXPECT_EQ(read("types.h5:/nested").values, saved_boxes);
  EXPECT_EQ(read("pandas.h5:/numbered").values, saved_boxes);
  EXPECT_EQ(read("pandas.h5:/fixed").values, saved_boxes);
  EXPECT_THAT(read("pandas.h5:/fixed").words(Field::frame), ElementsAre("1", "1", "2"));
  EXPECT_THAT(read("pandas.h5:/empty").shape, ElementsAre(0, 7));
  EXPECT_THAT(refusal("pandas.h5"), HasSubstr("/categories, /empty, /fixed, /gaps, /numbered"));
  EXPECT_THAT(refusal("pandas.h5:/gaps"), HasSubstr("Give it a dtype, and no missing values"));
  EXPECT_EQ(read("pandas.h5:/gaps", "label=").values, saved_boxes);
}

TEST_F(IoSaved, EnumerationsAndLargeIntegersKeepTheirMeaning) {
  const Parsed scene = read("types.h5:/scene", "conf=score");
  EXPECT_THAT(scene.words(Field::class_name), ElementsAre("Car", "Car", "DontCare"));
  EXPECT_THAT(scene.words(Field::frame),
              ElementsAre("9223372036854775808", "9223372036854775809", "18446744073709551615"));
  EXPECT_THAT(scene.numbers(Field::ignored), ElementsAre(0, 1, 0));
  EXPECT_THAT(scene.numbers(Field::score), ElementsAre(0.75, 0.5, 0.25));
}

TEST_F(IoSaved, MatlabsArraysAreReadAsMatlabShowsThem) {
  const auto values = [&](const std::string& name, const std::string& columns = "") {
    return boxes_at(folder.path("matlab.mat" + name), {}, columns).values;
  };
  EXPECT_EQ(values(""), saved_boxes);
  EXPECT_EQ(values(":/columns"), saved_boxes);
  EXPECT_EQ(values(":/corners"), counting(48));
  EXPECT_EQ(values(":/stacked"), counting(48));
  EXPECT_THAT(read("matlab.mat").numbers(Field::score), ElementsAre(0.75, 0.5, 0.25));
  EXPECT_THAT(refusal("matlab.mat:/square"), HasSubstr("is 7 x 7 in MATLAB, so its first or its"));
  EXPECT_EQ(values(":/square", "x,y,z,l,w,h,yaw"), counting(49));
}

TEST_F(IoSaved, LinksAndVirtualDatasetsAreFollowedOrNamedAsMissing) {
  EXPECT_EQ(read("linked.h5").values, saved_boxes);
  EXPECT_THAT(read("linked.h5").words(Field::frame), ElementsAre("1", "1", "2"));
  EXPECT_THAT(refusal("linked.h5:/other/gap"), HasSubstr("no source for values in rows 2 to 2"));
  EXPECT_THAT(refusal("linked.h5:/other/raw"), HasSubstr("npy/plain.npy, which is missing"));
  EXPECT_THAT(refusal("types.h5:/half_written"), HasSubstr("missing are in rows 3 to 5"));

  const auto add_part = [&](const char* name) {
    std::filesystem::copy(folder.path("shard1.h5"), folder.path(name));
  };
  add_part("part0.h5");
  add_part("part2.h5");
  EXPECT_THAT(refusal("linked.h5:/other/series"), HasSubstr("part1.h5 is missing"));
  add_part("part1.h5");
  EXPECT_THAT(read("linked.h5:/other/series").shape, ElementsAre(3, 7));

  std::filesystem::remove(folder.path("frames.h5"));
  EXPECT_THAT(refusal("linked.h5"), HasSubstr(":/frame is a link to frames.h5:frame, which is"));
  std::filesystem::rename(folder.path("shard1.h5"), folder.path("shard0.h5"));
  EXPECT_THAT(refusal("linked.h5"), HasSubstr("lacks 2 of its 2 sources: " + folder.path("") +
                                              "shard0.h5:boxes has shape (1, 7), but"));
  std::filesystem::remove(folder.path("shard0.h5"));
  EXPECT_THAT(refusal("linked.h5"), HasSubstr("shard0.h5 is missing"));
}

TEST_F(IoSaved, AFileOfAnotherKindOrOfANewerHdf5IsNamedAsSuch) {
  EXPECT_THAT(refusal("boxes.npz"), HasSubstr("is a zip archive"));
  folder.write("text.h5", "0,0,0,1,1,1,0\n");
  EXPECT_THAT(refusal("text.h5"), testing::EndsWith("is not an HDF5 file"));
#if H5_VERSION_GE(2, 0, 0)
  EXPECT_EQ(read("newer.h5").values, saved_boxes);
#else
  EXPECT_THAT(refusal("newer.h5"), HasSubstr("needs a newer HDF5 than this build's"));
#endif
}

} // namespace
} // namespace torsor::test
