#pragma once

#include "core/binary/binary.h"

namespace kp {

bool startsAsCubin(ByteView start);
BinarySummary summarizeCubin(ByteView file);
BinaryImage readCubin(ByteView file);

} // namespace kp
