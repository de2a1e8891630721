#include "io/column_option.hpp"

#include "io/names.hpp"

#include <torsor/core/error.hpp>

#include <algorithm>

namespace torsor::detail::io {

ColumnOption::ColumnOption(std::string_view option) {
  std::istringstream items(option.empty() ? "" : text(option, ','));
  for (std::string item; std::getline(items, item, ',');) {
    const std::size_t sign = item.rfind('=');
    if (sign == std::string::npos) {
      list_.push_back(item);
      continue;
    }
    const std::string from = item.substr(0, sign);
    if (std::ranges::count(renamings_, plain_name(from),
                           [](const Renaming& other) { return plain_name(other.from); }) > 0) {
      fail("--columns renames '", from, "' twice");
    }
    renamings_.push_back({from, item.substr(sign + 1)});
  }
  if (!list_.empty() && !renamings_.empty()) {
    fail("--columns ", option, " must either list all names, as x,y,z,-,class does, or only ",
         "rename and skip some, as conf=score,vx= does");
  }
}

std::string ColumnOption::renamed(const std::string& name) {
  for (Renaming& renaming : renamings_) {
    if (plain_name(renaming.from) == plain_name(name)) {
      renaming.met = true;
      return renaming.to;
    }
  }
  return name;
}

void ColumnOption::require_all_met() const {
  for (const Renaming& renaming : renamings_) {
    if (!renaming.met) {
      fail("--columns renames '", renaming.from, "', but there is no column of that name");
    }
  }
}

} // namespace torsor::detail::io
