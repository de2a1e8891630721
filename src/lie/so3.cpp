#include "lie/kernel_table.hpp"

namespace torsor::detail {

#define TORSOR_INSTANTIATE(Space) TORSOR_INSTANTIATE_LIE_KERNELS(Space, Group::SO3)
TORSOR_FOR_EACH_SPACE(TORSOR_INSTANTIATE)

} // namespace torsor::detail
