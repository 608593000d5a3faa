#pragma once

#include "core/data/buffer_text.h"
#include "core/device/tensor_map.h"
#include "core/types/type.h"

namespace kp {

/// `tensormap(BUFFER, box=(...), option=value, ...)`, taken apart. Its lists are expressions in the order of a buffer's
/// shape, with the innermost dimension last.
struct TensorMapText {
    std::string buffer; ///< As for a pointer.
    std::optional<TensorElement> element;
    std::vector<std::string> box;
    std::vector<std::string> shape;
    std::vector<std::string> strides; ///< In bytes, for all but the last dimension.
    std::vector<std::string> steps;
    std::string swizzle = "0";
    std::string interleave = "0";
    std::string l2Promotion = "0";
    bool fillsWithNan = false;
};

/// CUtensorMap, or CuTe's name for it.
bool isTensorMapType(const Type& type);

/// Nothing for any other text. Throws Error for one that is badly written.
std::optional<TensorMapText> parseTensorMap(std::string_view text);

/// A pointer to such elements. It lasts for ever.
const Type& pointerTypeOf(TensorElement element);

/// Its address is `offset`. Throws Error, naming the rule, for one that the driver would refuse.
TensorMap tensorMapFor(const TensorMapText& text, const BufferSpec& buffer, std::int64_t offset,
                       const std::function<Number(std::string_view)>& evaluate);

std::string formatTensorMap(const TensorMap& map, std::string_view buffer);

} // namespace kp
