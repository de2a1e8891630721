#pragma once

#include <torsor/box/backward.hpp>
#include <torsor/box/batch_backward.hpp>
#include <torsor/box/box.hpp>
#include <torsor/box/convert.hpp>
#include <torsor/box/evaluate.hpp>
#include <torsor/box/sparse.hpp>
#include <torsor/core/error.hpp>
#include <torsor/core/memory.hpp>
#include <torsor/core/version.hpp>
#include <torsor/dispatch/lie.hpp>
#include <torsor/dispatch/tensor.hpp>
#include <torsor/lie/backward.hpp>
#include <torsor/math/vector_backward.hpp>
#include <torsor/tensor/dlpack.hpp>
#include <torsor/tensor/linalg.hpp>
#include <torsor/tensor/view.hpp>
