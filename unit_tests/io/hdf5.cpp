#include "io/read.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/hdf5_files.hpp"

#include <numeric>

namespace torsor::test {
namespace {

namespace io = detail::io;
using io::Field;

class IoHdf5 : public testing::Test {
protected:
  /// A compressed dataset that counts up from 0.
  void add(const char* name, hid_t type, const std::vector<hsize_t>& shape) const {
    add_dataset(file, name, type, shape, counting(4096).data(), H5T_NATIVE_DOUBLE,
                std::vector<hsize_t>(shape.size(), shape.size() > 1 ? 2 : 1));
  }

  static std::vector<double> counting(std::size_t count) {
    std::vector<double> values(count);
    std::iota(values.begin(), values.end(), 0);
    return values;
  }

  io::BoxTable open(const std::string& dataset = "", const std::vector<Field>& fields = {}) {
    return io::open_boxes(io::Location(file + dataset), fields, budget);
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
  const std::vector<Field> all(io::all_fields.begin(), io::all_fields.end());
  const char* const classes[] = {"Car", "Fußgänger", "Car"};
  const std::int64_t stamps[] = {1'700'000'000'000'000'001, 1'700'000'000'000'000'002, 5};
  add("boxes", H5T_NATIVE_DOUBLE, {3, 7});
  add_dataset(file, "Scores", H5T_IEEE_F32BE, {1, 3}, counting(3).data());
  add_dataset(file, "class", io::text_type().get(), {3}, static_cast<const void*>(classes),
              io::text_type().get());
  add_dataset(file, "frame_id", H5T_STD_I64BE, {3, 1}, stamps, H5T_NATIVE_INT64);
  {
    const io::BoxTable table = open("", all);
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
  add_dataset(file, "text", H5T_C_S1, {2, 7}, nullptr);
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

} // namespace
} // namespace torsor::test
