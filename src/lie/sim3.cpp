#include "lie/kernel_table.hpp"

namespace torsor::detail {

TORSOR_FOR_EACH_SPACE(TORSOR_INSTANTIATE_LIE_KERNELS, Group::Sim3)

} // namespace torsor::detail
