#pragma once

#include "io/records.hpp"

namespace torsor::detail::io {

/// The line that names the columns, if there is one. It may be a comment, as NumPy writes it.
std::optional<Record> find_header(const Records& records, const RowFormats& formats);

/// A header chooses the format and the order of the columns. Without one the width chooses.
BoxTable read_csv(Records& records, const Request& request);

} // namespace torsor::detail::io
