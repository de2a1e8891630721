#pragma once

#include "backend/host/map_arrays.hpp"
#include "backend/portable/loop.hpp"

namespace torsor::detail {

/// Out = Function::apply(In...), element by element.
template <class Function, class Out, class... In>
ElementKernel element_kernel() {
  ElementKernel kernel{
      nullptr, MapPacks<Function, Out, std::make_integer_sequence<int, sizeof...(In)>, In...>::run};
  if constexpr (has_host_paths) {
    kernel.on_host = MapArrays<Function, Out, In...>::run;
  }
  return kernel;
}

} // namespace torsor::detail
