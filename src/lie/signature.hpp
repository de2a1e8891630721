#pragma once

#include <torsor/core/detail/row_layout.hpp>
#include <torsor/lie/detail/signature.hpp>

/// The checks that a batched call makes before it queues anything.
namespace torsor::detail {

void require_known(Group group);
void require_known(Op op);

std::string_view group_name(Group group);

/// The layout with flat matrices given their columns. Throws unless it suits the argument.
RowLayout shaped_as(std::string_view call, Group group, const Argument& argument, RowLayout layout);

class LieCall {
public:
  LieCall(Group group, const Signature& signature, std::size_t argument_count);

  RowLayout checked(int argument, const RowLayout& layout, bool read_only) const;

  /// Returns the number of rows. Broadcast inputs and summed gradients get a row stride of zero.
  Index broadcast(std::span<RowLayout> layouts) const;

private:
  template <class... Parts>
  [[noreturn]] void refuse(int argument, const Parts&... parts) const {
    fail(signature_->label, ": ", signature_->arguments[argument].name, parts...);
  }

  Group group_;
  const Signature* signature_;
};

} // namespace torsor::detail
