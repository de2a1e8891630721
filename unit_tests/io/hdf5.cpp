#include "io/hdf5_handle.hpp"
#include "io/read.hpp"
#include "io/writer.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

#include <numeric>

namespace torsor::test {
namespace {

namespace io = detail::io;

class IoHdf5 : public testing::Test {
protected:
  /// Adds a compressed dataset that counts up from 0, or one that was never written.
  void add(const char* name, hid_t type, const std::vector<hsize_t>& shape, bool written = true) {
    const io::Handle opened(std::filesystem::exists(file)
                                ? H5Fopen(file.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)
                                : H5Fcreate(file.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT));
    const int rank = static_cast<int>(shape.size());
    const io::Handle space(H5Screate_simple(rank, shape.data(), nullptr));
    const io::Handle links(H5Pcreate(H5P_LINK_CREATE));
    H5Pset_create_intermediate_group(links.get(), 1);
    const io::Handle storage(H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_chunk(storage.get(), rank, std::vector<hsize_t>(rank, 2).data());
    H5Pset_deflate(storage.get(), 1);
    const io::Handle dataset(
        H5Dcreate2(opened.get(), name, type, space.get(), links.get(), storage.get(), H5P_DEFAULT));
    ASSERT_TRUE(dataset);
    if (written) {
      const std::vector<double> values = counting(H5Sget_simple_extent_npoints(space.get()));
      ASSERT_GE(
          H5Dwrite(dataset.get(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()),
          0);
    }
  }

  static std::vector<double> counting(std::size_t count) {
    std::vector<double> values(count);
    std::iota(values.begin(), values.end(), 0);
    return values;
  }

  io::Array read(const std::string& dataset = "") const {
    return io::read_boxes(io::Location(file + dataset));
  }

  std::string refusal(const std::string& dataset = "") const {
    return error_of([&] { read(dataset); });
  }

  ScratchFolder folder;
  std::string file = folder.path("boxes.h5");
};

TEST_F(IoHdf5, ReadsAnyNumericTypeAndKeepsItsPrecision) {
  add("scene/corners", H5T_IEEE_F32BE, {2, 8, 3});
  EXPECT_EQ(read().values, counting(48));
  EXPECT_TRUE(read().single_precision);
  add("whole", H5T_STD_I16LE, {3, 7});
  EXPECT_EQ(read(":/whole").values, counting(21));
  EXPECT_FALSE(read(":whole").single_precision);
}

TEST_F(IoHdf5, ErrorsSayWhatIsThere) {
  add("a", H5T_NATIVE_DOUBLE, {10, 5});
  add("huge", H5T_NATIVE_DOUBLE, {hsize_t{1} << 40, 10}, false);
  add("text", H5T_C_S1, {2, 7}, false);
  EXPECT_THAT(refusal(), HasSubstr("holds 3 datasets"));
  EXPECT_THAT(refusal(":/b"), HasSubstr("has no dataset /b. It has: /a, /huge, /text"));
  EXPECT_THAT(refusal(":/a"), HasSubstr("has shape (10, 5), but must have (N, 10) or (N, 7) or "
                                        "(N, 8, 3) or (N, 24). It looks transposed"));
  EXPECT_THAT(refusal(":/huge"), HasSubstr("does not fit in memory"));
  EXPECT_THAT(refusal(":/text"), HasSubstr("neither floating-point numbers nor integers"));
  std::filesystem::resize_file(file, 1000);
  EXPECT_THAT(refusal(":/a"), HasSubstr("is damaged"));
}

TEST_F(IoHdf5, AResultArrivesInBlocksAndAppearsOnlyWhenWhole) {
  const std::vector<double> values = counting(21);
  const io::ResultLayout layout{{{"result", {3, 7}, {"value"}}}, {}, "test"};
  io::open_writer<double>({file}, layout)->append({std::span(values).first(7)});
  EXPECT_TRUE(std::filesystem::is_empty(folder.path("")));

  const auto writer = io::open_writer<double>({file}, layout);
  writer->append({std::span(values).first(14)});
  writer->append({std::span(values).last(7)});
  EXPECT_FALSE(std::filesystem::exists(file));
  writer->finish();
  EXPECT_EQ(read().values, values);
}

} // namespace
} // namespace torsor::test
