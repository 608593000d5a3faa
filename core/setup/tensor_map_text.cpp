#include "core/setup/tensor_map_text.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expr/call_text.h"

#include <ranges>

namespace kp {

namespace {

/// For each TensorElement.
constexpr auto scalarsOfElements = std::to_array<std::pair<Scalar, const char*>>({{Scalar::U8, "unsigned char"},
                                                                                  {Scalar::U16, "unsigned short"},
                                                                                  {Scalar::U32, "unsigned int"},
                                                                                  {Scalar::I32, "int"},
                                                                                  {Scalar::U64, "unsigned long long"},
                                                                                  {Scalar::I64, "long long"},
                                                                                  {Scalar::F16, "__half"},
                                                                                  {Scalar::F32, "float"},
                                                                                  {Scalar::F64, "double"},
                                                                                  {Scalar::BF16, "__nv_bfloat16"},
                                                                                  {Scalar::F32, "float"},
                                                                                  {Scalar::F32, "float"},
                                                                                  {Scalar::F32, "float"}});

/// The copy engine moves any other number as the unsigned one of its size.
TensorElement elementOf(const BufferSpec& buffer) {
    const ElementType& element = buffer.element;
    const bool isOneNumber = element.lanes.size() == 1 && sizeOf(element.lanes.front().scalar) == element.size;
    for (const auto scalar : {isOneNumber ? std::optional(element.lanes.front().scalar) : std::nullopt,
                              integerOfSize(element.size, false)}) {
        const auto* const found =
            std::ranges::find_if(scalarsOfElements, [&](const auto& each) { return each.first == scalar; });
        if (found != scalarsOfElements.end())
            return static_cast<TensorElement>(found - scalarsOfElements.begin());
    }
    throw badInput(
        "{} has elements of {} bytes, which a tensor cannot have. Say what to take them for, as with type=f32.",
        buffer.name, element.size);
}

void readOption(TensorMapText& map, const KeywordText& option) {
    if (option.name == "type") {
        map.element = enumNamed<TensorElement>(option.value);
        if (!map.element)
            throw badInput("type must be u8, u16, u32, i32, u64, i64, f16, bf16, f32, f64, tf32, f32_ftz or tf32_ftz, "
                           "not {}. For 8-bit floats, cast the buffer instead.",
                           quote(option.value));
    } else if (option.name == "fill") {
        if (!isAmong(option.value, {"zero", "nan"}))
            throw badInput("fill must be zero or nan, not {}.", quote(option.value));
        map.fillsWithNan = option.value == "nan";
    } else if (isAmong(option.name, {"swizzle", "interleave", "l2"})) {
        std::string& bytes =
            option.name == "swizzle" ? map.swizzle : (option.name == "l2" ? map.l2Promotion : map.interleave);
        bytes = option.value == "none" ? "0" : option.value;
    } else {
        std::vector<std::string>& list =
            option.name == "box"
                ? map.box
                : (option.name == "shape" ? map.shape : (option.name == "steps" ? map.steps : map.strides));
        list = itemsOf(option.value);
    }
}

template <typename Member>
std::string listOf(std::span<const TensorAxis> axes, Member member) {
    std::vector<std::uint64_t> values;
    for (const TensorAxis& axis : std::views::reverse(axes))
        values.push_back(axis.*member);
    return fmt::format("({})", fmt::join(values, ", "));
}

} // namespace

bool isTensorMapType(const Type& type) {
    const std::string_view name = type.name;
    return type.size == TensorMap::encodedBytes &&
           (name.ends_with("CUtensorMap") || name.ends_with("CUtensorMap_st") || name.ends_with("TmaDescriptor"));
}

std::optional<TensorMapText> parseTensorMap(std::string_view text) {
    const auto call = splitCall(trim(text));
    if (!call || call->function != "tensormap")
        return std::nullopt;
    TensorMapText map{.buffer = std::string(call->operands.empty() ? "" : call->operands.front())};
    for (const std::string_view operand : call->operands | std::views::drop(1))
        readOption(map, splitKeyword(operand, {"box", "swizzle", "type", "shape", "strides", "steps", "fill", "l2",
                                               "interleave"}));
    if (map.box.empty())
        throw badInput("tensormap takes a buffer and a box, as in tensormap(rand(256, 256), box=(32, 32)).");
    return map;
}

const Type& pointerTypeOf(TensorElement element) {
    static const std::vector<Type> types = [] {
        std::vector<Type> all;
        for (const auto& [scalar, name] : scalarsOfElements)
            all.push_back(Type::pointerTo(Type::ofScalar(scalar, name)));
        return all;
    }();
    return types.at(static_cast<std::size_t>(element));
}

TensorMap tensorMapFor(const TensorMapText& text, const BufferSpec& buffer, std::int64_t offset,
                       const std::function<Number(std::string_view)>& evaluate) {
    const auto whole = [&]<typename T>(std::string_view option, const std::string& expression, T most) {
        const Number value = evaluate(expression);
        if (const auto number = value.toWhole(); number && *number >= 0 && *number <= most)
            return static_cast<T>(*number);
        throw badInput("{} takes whole numbers from 0 to {}, not {}.", option, most, value.toString());
    };
    TensorMap map{static_cast<DeviceAddress>(offset),
                  text.element ? *text.element : elementOf(buffer),
                  {},
                  whole("swizzle", text.swizzle, UINT32_MAX),
                  whole("interleave", text.interleave, UINT32_MAX),
                  whole("l2", text.l2Promotion, UINT32_MAX),
                  text.fillsWithNan};
    const std::size_t rank = text.box.size();
    std::vector<std::uint64_t> shape = text.shape.empty() ? buffer.shape : std::vector<std::uint64_t>();
    if (!shape.empty())
        shape.back() = shape.back() * buffer.element.size / sizeOf(map.element);
    for (const std::string& size : text.shape)
        shape.push_back(whole("shape", size, UINT64_MAX));
    if (shape.size() != rank)
        throw badInput("The box has {}, but {} has {}.{}", counted(rank, "dimension"),
                       text.shape.empty() ? fmt::format("{}, which is {},", buffer.name, buffer.description())
                                          : "the shape",
                       shape.size(),
                       text.shape.empty() ? " Give the buffer a shape, as in rand(256, 256), or add shape=(...)." : "");
    if ((!text.steps.empty() && text.steps.size() != rank) ||
        (!text.strides.empty() && text.strides.size() != rank - 1))
        throw badInput("steps takes a number for each dimension, and strides one for each but the last.");
    UInt128 packed = sizeOf(map.element);
    for (std::size_t index = rank; index-- > 0;) {
        if (!text.strides.empty() && index + 1 < rank)
            packed = whole("strides", text.strides[index], UINT64_MAX);
        map.axes.push_back({shape[index], index + 1 < rank ? static_cast<std::uint64_t>(packed) : 0,
                            whole("box", text.box[index], UINT32_MAX),
                            text.steps.empty() ? 1 : whole("steps", text.steps[index], UINT32_MAX)});
        packed = std::min<UInt128>(packed * shape[index], UINT64_MAX);
    }
    checkTensorMap(map);
    return map;
}

std::string formatTensorMap(const TensorMap& map, std::string_view buffer) {
    const std::span<const TensorAxis> axes = map.axes;
    std::string text = fmt::format("tensormap({}, box={}, type={}, shape={}", buffer, listOf(axes, &TensorAxis::box),
                                   nameOf(map.element), listOf(axes, &TensorAxis::size));
    if (axes.size() > 1)
        text += ", strides=" + listOf(axes.subspan(1), &TensorAxis::strideBytes);
    if (std::ranges::any_of(axes, [](const TensorAxis& axis) { return axis.step != 1; }))
        text += ", steps=" + listOf(axes, &TensorAxis::step);
    for (const auto& [name, bytes] :
         {std::pair{"swizzle", map.swizzleBytes}, {"interleave", map.interleaveBytes}, {"l2", map.l2PromotionBytes}})
        text += bytes != 0 ? fmt::format(", {}={}", name, bytes) : "";
    return text + (map.fillsWithNan ? ", fill=nan)" : ")");
}

} // namespace kp
