#pragma once

#include <string>
#include <string_view>

/// When two names are the same.
namespace torsor::detail::io {

/// Letter case, spaces, `_`, `.` and `-` do not count: "Centre X" and "centre_x" are one name.
std::string plain_name(std::string name);

/// One spelling for each number, as a frame or a class: 000012, 12.0 and 1.2e+01 all give 12.
/// Whole numbers keep every digit, however many there are. Other text is left as it is.
std::string plain_number(std::string_view word);

/// The same for each part of a name such as 0006/000012, which is a frame of a sequence.
std::string plain_frame(std::string_view name);

} // namespace torsor::detail::io
