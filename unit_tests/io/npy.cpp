#include "io/parsed.hpp"

namespace torsor::test {
namespace {

std::string saved(const std::string& name) {
  return source_file("unit_tests/data/saved/npy/" + name + ".npy");
}

TEST(IoNpy, ReadsAnyNumericTypeInEitherOrder) {
  for (const std::string name : {"plain", "half", "fortran"}) {
    const Parsed parsed = boxes_at(saved(name));
    EXPECT_EQ(parsed.values, saved_boxes) << name;
    EXPECT_EQ(parsed.table.boxes->single_precision, name != "plain");
    std::vector<float> last(7);
    parsed.table.boxes->read(2, 1, last.data());
    EXPECT_THAT(last, ElementsAre(0, -3, 0.5, 1, 2, 3, 0.25));
  }
  EXPECT_EQ(boxes_at(saved("corners")).values, counting(48));
}

TEST(IoNpy, FieldsOrTheOptionNameTheColumns) {
  expect_saved_table(boxes_at(saved("records"), every_field));
  const Parsed listed = boxes_at(saved("velocity"), every_field, "x,y,z,l,w,h,yaw,-,-,score");
  EXPECT_EQ(listed.values, saved_boxes);
  EXPECT_THAT(listed.numbers(Field::score), ElementsAre(0.75, 0.5, 0.25));
  EXPECT_THAT(boxes_at(saved("velocity")).notes, ElementsAre(HasSubstr("a quaternion of norm")));
}

TEST(IoNpy, ErrorsNameTheCause) {
  const ScratchFolder folder;
  const std::string plain = contents_of(saved("plain"));
  const auto with = [&](const std::string& from, const std::string& to) {
    return std::string(plain).replace(plain.find(from), to.size(), to);
  };
  const std::pair<std::string, const char*> files[] = {
      {contents_of(saved("objects")), "holds pickled Python objects"},
      {plain.substr(0, plain.size() - 1), "It is cut short"},
      {plain.substr(0, 40), "is cut short in its header"},
      {plain + plain, "Were several arrays saved into it?"},
      {with("<f8", "<c8"), "holds neither floating-point numbers nor integers"},
      {with("(3, 7)", "(7, 3)"), "It looks transposed"},
      {with("(3, 7)", "(99999999999999, 7)}"), "at most 2^40 rows"},
      {with("shape", "shade"), "has a damaged header"},
      {"0,0,0,1,1,1,0\n", "does not start as a .npy file does"}};
  for (const auto& file : files) {
    EXPECT_THAT(error_of([&] { boxes_at(folder.write("boxes.npy", file.first)); }),
                HasSubstr(file.second));
  }
}

} // namespace
} // namespace torsor::test
