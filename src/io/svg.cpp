#include "io/svg.hpp"

#include "io/printable.hpp"

namespace torsor::detail::io {
namespace {

std::string as_xml(std::string_view words) {
  const std::string printable = escaped(words);
  std::string xml;
  for (const char c : printable) {
    xml += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
    // U+FFFE and U+FFFF are the only printable UTF-8 that XML forbids.
    if (xml.ends_with("\xEF\xBF\xBE") || xml.ends_with("\xEF\xBF\xBF")) {
      xml.back() = '\xBD';
    }
  }
  return xml;
}

} // namespace

Svg::Svg(double width, double height)
    : source_(text(R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 )", width, ' ', height,
                   R"(" width=")", width, R"(" height=")", height,
                   R"(" font-family="sans-serif" font-size="12">)", '\n')) {
  add("rect", {{"width", width}, {"height", height}, {"fill", "white"}});
}

void Svg::add(std::string_view element, std::initializer_list<Attribute> attributes,
              std::string_view words) {
  source_ += text('<', element);
  for (const auto& [name, value] : attributes) {
    source_ += text(' ', name, "=\"", value, '"');
  }
  const bool is_tip = element != "text";
  source_ += words.empty() ? "/>\n"
                           : text('>', is_tip ? "<title>" : "", as_xml(words),
                                  is_tip ? "</title>" : "", "</", element, ">\n");
}

} // namespace torsor::detail::io
