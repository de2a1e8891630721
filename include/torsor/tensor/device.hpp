#pragma once

#include <torsor/backend/device.hpp>
