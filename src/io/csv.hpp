#pragma once

#include "io/array.hpp"
#include "io/records.hpp"

namespace torsor::detail::io {

/// The line that names the columns, if there is one. It may be a comment, as NumPy writes it.
std::optional<Record> find_header(const Records& records, const RowFormats& formats);

/// A header chooses the format and the order of the columns. Without one the width chooses.
Array read_csv(Records& records, const RowFormats& formats);

} // namespace torsor::detail::io
