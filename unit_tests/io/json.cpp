#include "io/json.hpp"

#include "support/errors.hpp"
#include "support/files.hpp"

#include <cmath>

namespace torsor::test {
namespace {

using detail::io::JsonRecord;
using testing::ElementsAre;

class IoJson : public testing::Test {
protected:
  /// The member v of each object under "rows".
  std::vector<double> read(const std::string& json) const {
    std::vector<double> values;
    detail::io::read_json(folder.write("a.json", json),
                          {{{"rows", "[]"}, [&](const JsonRecord& row) {
                              const auto own = row.numbers<2>("v");
                              values.insert(values.end(), own.begin(), own.end());
                            }}});
    return values;
  }

  std::string error_for(const std::string& json) const {
    return error_of([&] { read(json); });
  }

  ScratchFolder folder;
  const std::string sample = R"({"meta": {"rows": [{"v": 0}]},
 "rows": [{"v": [0.1, -2e3], "inner": {"v": 1}}, {"a\"": [], "v": [[7], ["8"]]}]})";
};

TEST_F(IoJson, OnlyTheRoutesAreFollowed) {
  EXPECT_THAT(read(sample), ElementsAre(0.1, -2000, 7, 8));
  EXPECT_EQ(read("\xEF\xBB\xBF" + sample + "\r\n"), read(sample));
}

TEST_F(IoJson, NumbersAreRoundedCorrectlyAndMayBePythons) {
  EXPECT_THAT(read(R"({"rows": [{"v": [NaN, null]}, {"v": [-Infinity, 0.30000000000000004]}]})"),
              ElementsAre(testing::IsNan(), testing::IsNan(), -HUGE_VAL, 0.1 + 0.2));
}

TEST_F(IoJson, EveryCutIsNoticed) {
  for (std::size_t length = 0; length < sample.size(); ++length) {
    EXPECT_THAT(error_for(sample.substr(0, length)), HasSubstr("may have been cut off")) << length;
  }
}

TEST_F(IoJson, AMistakeHasItsLineAndColumnAlsoPastTheFirstBuffer) {
  const std::string start = R"({"rows": [)" + std::string(70000, '\n') + std::string(70000, ' ');
  EXPECT_THAT(error_for(start + "{'v': 1}]}"),
              HasSubstr("a.json, line 70001, column 70002: this is not JSON"));
  EXPECT_THAT(error_for(start + R"({"v": [1]}]})"),
              HasSubstr("column 70011: 'v' must have 2 values, but has 1"));
  for (const auto& [json, reason] :
       {std::pair<std::string, const char*>(R"({"rows": [{"v": [1, true]}]})", "not a number"),
        {R"({"rows": [{"v": [1, 2], "v": [1, 2]}]})", "'v' twice"},
        {R"({"rows": 3})", "does not have a single value here"},
        {sample + sample, "this is not JSON"},
        {sample + '\0' + sample, "zero byte"},
        {"\xFF\xFE{", "UTF-16"}}) {
    EXPECT_THAT(error_for(json), HasSubstr(reason));
  }
}

TEST_F(IoJson, NestingAndSizesHaveLimits) {
  EXPECT_THAT(error_for(R"({"other": )" + std::string(1 << 20, '[')), HasSubstr("at most 64 deep"));
  EXPECT_THAT(error_for(R"({"other": ")" + std::string(2 << 20, 'a')), HasSubstr("at most 1 MiB"));
  std::string ones;
  for (int i = 0; i < 1 << 20; ++i) {
    ones += "1,";
  }
  EXPECT_THAT(error_for(R"({"rows": [{"v": [)" + ones), HasSubstr("at most 1 MiB"));
  EXPECT_THAT(read(R"({"other": [)" + ones + "1]}"), ElementsAre());
  std::filesystem::resize_file(folder.path("a.json"), detail::io::largest_json + 1);
  EXPECT_THAT(error_of([&] { detail::io::read_json(folder.path("a.json"), {}); }),
              HasSubstr("at most 16 GiB"));
}

} // namespace
} // namespace torsor::test
