#include "core/setup/texture_text.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/files/data_file.h"
#include "core/expr/call_text.h"

#include <algorithm>

namespace kp {
namespace {

constexpr auto texelScalars = std::to_array<std::pair<std::string_view, Scalar>>({{"char", Scalar::I8},
                                                                                  {"uchar", Scalar::U8},
                                                                                  {"short", Scalar::I16},
                                                                                  {"ushort", Scalar::U16},
                                                                                  {"int", Scalar::I32},
                                                                                  {"uint", Scalar::U32},
                                                                                  {"half", Scalar::F16},
                                                                                  {"float", Scalar::F32}});

constexpr std::uint64_t cubeFaces = 6;

ElementType texelNamed(std::string_view name) {
    for (const auto& [base, scalar] : texelScalars) {
        const std::string_view count = name.substr(std::min(base.size(), name.size()));
        if (!name.starts_with(base) || (!count.empty() && count != "2" && count != "4"))
            continue;
        std::vector<std::string> lanes{"x", "y", "z", "w"};
        lanes.resize(parseUnsigned(count).value_or(1));
        ElementType texel = count.empty() ? ElementType::packed(scalar) : ElementType::packed(scalar, lanes);
        texel.name = name;
        return texel;
    }
    throw badInput("A texel is a char, uchar, short, ushort, int, uint, half or float, or 2 or 4 of one, as in uchar4. "
                   "It cannot be {}.",
                   quote(name));
}

template <NamedEnum Enum>
Enum choiceOf(std::string_view option, std::string_view text, std::string_view choices) {
    const auto value = enumNamed<Enum>(text);
    if (!value)
        throw badInput("{} must be {}, not {}.", option, choices, quote(text));
    return *value;
}

bool isSecondOf(const KeywordText& option, std::string_view first, std::string_view second) {
    if (option.value != first && option.value != second)
        throw badInput("{} must be {} or {}, not {}.", option.name, first, second, quote(option.value));
    return option.value == second;
}

void readOption(TextureText& texture, std::string_view operand) {
    TextureOptions& options = texture.options;
    const KeywordText option =
        options.isSurface
            ? splitKeyword(operand, {"type", "layout"})
            : splitKeyword(operand, {"type", "filter", "address", "normalized", "read", "storage", "layout"});
    if (option.name == "type") {
        texture.type = texelNamed(option.value).name;
    } else if (option.name == "filter") {
        options.filter = choiceOf<TextureFilter>(option.name, option.value, "point or linear");
    } else if (option.name == "address") {
        const std::vector<std::string> modes = itemsOf(option.value);
        if (modes.empty() || modes.size() > options.addressModes.size())
            throw badInput("address takes one mode, or one for each of x, y and z.");
        for (std::size_t axis = 0; axis < options.addressModes.size(); ++axis)
            options.addressModes[axis] = choiceOf<AddressMode>(option.name, modes[std::min(axis, modes.size() - 1)],
                                                               "clamp, border, wrap or mirror");
    } else if (option.name == "layout") {
        options.layout = choiceOf<TextureLayout>(option.name, option.value, "plain, layered or cubemap");
    } else if (option.name == "normalized") {
        options.isNormalized = truthOf(option);
    } else if (option.name == "read") {
        texture.readsFloats = isSecondOf(option, "element", "float");
    } else {
        texture.isLinearMemory = isSecondOf(option, "array", "linear");
    }
}

/// The limits are those of every GPU since compute capability 6.0.
void requireFittingShape(const BufferSpec& buffer, const TextureOptions& options) {
    const std::size_t rank = buffer.shape.size();
    if (buffer.elementCount() == 0 || (rank > 3 && !options.isLinearMemory))
        throw badInput("It needs one to three dimensions and some texels, but is {}.", buffer.description());
    if (options.layout != TextureLayout::Plain && (rank < 2 || options.isLinearMemory))
        throw badInput("Layers need storage=array, and a dimension of their own before the others.");
    if (options.layout == TextureLayout::CubeMap &&
        (rank != 3 || buffer.shape[0] % cubeFaces != 0 || buffer.shape[1] != buffer.shape[2]))
        throw badInput("A cube map has six square faces, as in zeros(6, n, n), but this is {}.", buffer.description());
    if (options.isLinearMemory) {
        if (constexpr std::uint64_t most = 1U << 27U; buffer.elementCount() > most)
            throw badInput("It has more than the limit of {}.", counted(most, "texel"));
        return;
    }
    const std::uint64_t widest = rank == 3 ? 16'384 : (rank == 1 && options.isSurface ? 32'768 : 131'072);
    if (buffer.shape.back() > widest || (rank > 1 && std::ranges::max(std::span(buffer.shape).first(rank - 1)) >
                                                         std::min<std::uint64_t>(widest, 65'536)))
        throw badInput("It is {}, but the limit is {} across, and {} in any other dimension.", buffer.description(),
                       widest, std::min<std::uint64_t>(widest, 65'536));
}

} // namespace

bool isTextureType(const Type& type) {
    return type.kind == TypeKind::Scalar &&
           (type.name.ends_with("cudaTextureObject_t") || type.name.ends_with("CUtexObject"));
}

bool isSurfaceType(const Type& type) {
    return type.kind == TypeKind::Scalar &&
           (type.name.ends_with("cudaSurfaceObject_t") || type.name.ends_with("CUsurfObject"));
}

std::optional<TextureText> parseTexture(std::string_view text, const Type& parameter) {
    text = trim(text);
    const auto call = splitCall(text);
    if (!call || (call->function != "texture" && call->function != "surface")) {
        if ((!isTextureType(parameter) && !isSurfaceType(parameter)) || text.empty() || isDigit(text.front()))
            return std::nullopt;
        return TextureText{.buffer = std::string(text), .options = {.isSurface = isSurfaceType(parameter)}};
    }
    TextureText texture{.options = {.isSurface = call->function == "surface"}};
    if (texture.options.isSurface ? isTextureType(parameter) : isSurfaceType(parameter))
        throw badInput("A {} cannot be given a {}.", parameter.name, call->function);
    if (call->operands.empty())
        throw badInput("{0} takes a buffer first: {0}(zeros(height, width)).", call->function);
    texture.buffer = call->operands.front();
    for (const std::string_view operand : std::span(call->operands).subspan(1))
        readOption(texture, operand);
    return texture;
}

ElementType texelTypeOf(const TextureText& texture, const KernelTraits& traits, const BufferContext& context) {
    if (!texture.type.empty())
        return texelNamed(texture.type);
    ElementType usual = texelNamed((texture.options.isSurface ? traits.surfaces : traits.textures).type);
    const auto file = parseDataFile(texture.buffer, context.folder, context.lookup);
    if (!file || texture.options.isSurface)
        return usual;
    const ElementType record = openDataFile(*file, usual).record;
    const auto* own =
        std::ranges::find(texelScalars, record.lanes.front().scalar, &std::pair<std::string_view, Scalar>::second);
    if (own == texelScalars.end() || record.lanes.size() > 4 || file->conversion.scale)
        return record.lanes.size() >= 3 && record.lanes.front().name == "r" ? texelNamed("float4") : usual;
    return texelNamed(
        fmt::format("{}{}", own->first, record.lanes.size() == 1 ? "" : (record.lanes.size() == 2 ? "2" : "4")));
}

TextureOptions textureOptionsFor(const TextureText& texture, const BufferSpec& buffer, const KernelTraits& traits) {
    const ElementType& texel = buffer.element;
    const Scalar scalar = texel.lanes.front().scalar;
    const bool isKnown = std::ranges::count(texelScalars, scalar, &std::pair<std::string_view, Scalar>::second) > 0;
    if (!isKnown || !texel.isUniform() || texel.lanes.size() == 3 || texel.lanes.size() > 4)
        throw badInput("{} is of type {}, which no texel can be.", buffer.name, texel.name);

    TextureOptions options = texture.options;
    const TexelUse& use = traits.textures;
    options.isLinearMemory =
        !options.isSurface && texture.isLinearMemory.value_or(options.layout == TextureLayout::Plain && use.isByIndex &&
                                                              (use.dimensions == 1 || buffer.shape.size() == 1));
    requireFittingShape(buffer, options);
    if (options.isSurface)
        return options;

    const bool canScale = !isFloating(scalar) && sizeOf(scalar) <= 2;
    options.readsFloats = texture.readsFloats.value_or(canScale && use.type == "float") && !isFloating(scalar);
    if (options.readsFloats && !canScale)
        throw badInput("read=float scales integers of 8 or 16 bits, but the texels are {}.", texel.name);
    if (options.filter == TextureFilter::Linear && !isFloating(scalar) && !options.readsFloats)
        throw badInput("filter=linear needs floats, but the texels are read as {}.", texel.name);
    const bool repeats =
        std::ranges::any_of(options.addressModes, [](AddressMode mode) { return mode >= AddressMode::Wrap; });
    if (repeats && !options.isNormalized)
        throw badInput("wrap and mirror work only with normalized=true. A GPU would clamp instead.");
    if (options.isLinearMemory && (options.isNormalized || options.filter == TextureFilter::Linear))
        throw badInput("tex1Dfetch neither filters nor takes normalized coordinates. For tex1D, say storage=array.");
    return options;
}

std::string formatTexture(const TextureImage& image, std::string_view buffer) {
    const auto* base = std::ranges::find(texelScalars, image.scalar, &std::pair<std::string_view, Scalar>::second);
    if (base == texelScalars.end())
        throw badInput("A texel cannot hold {}.", nameOf(image.scalar));
    const TextureOptions& options = image.options;
    std::string text = fmt::format("{}({}, type={}{}", options.isSurface ? "surface" : "texture", buffer, base->first,
                                   image.channels > 1 ? std::to_string(image.channels) : "");
    if (image.layers > 0)
        text += fmt::format(", layout={}", nameOf(image.isCubeMap ? TextureLayout::CubeMap : TextureLayout::Layered));
    if (options.isSurface)
        return text + ')';
    if (!isFloating(image.scalar))
        text += options.readsFloats ? ", read=float" : ", read=element";
    if (options.isLinearMemory)
        return text + ", storage=linear)";

    std::vector<std::string_view> modes;
    for (const AddressMode mode : std::span(options.addressModes).first(image.dimensions))
        modes.push_back(nameOf(mode >= AddressMode::Wrap && !options.isNormalized ? AddressMode::Clamp : mode));
    return fmt::format("{}, storage=array, filter={}, address=({}), normalized={})", text, nameOf(options.filter),
                       fmt::join(modes, ", "), options.isNormalized);
}

std::string guessTexture(const Type& parameter, const KernelTraits& traits, std::span<const std::string> extents) {
    const bool isSurface = isSurfaceType(parameter);
    const TexelUse& use = isSurface ? traits.surfaces : traits.textures;
    const auto rank = use.dimensions > 0 ? static_cast<std::size_t>(use.dimensions) : extents.size();
    std::vector<std::string> shape(extents.rbegin(), extents.rend());
    if (shape.size() != rank)
        shape.assign(rank, rank == 3 ? "64" : "256");
    else if (rank == 1 && !use.isByIndex)
        shape = {fmt::format("min({}, 32768)", shape.front())};
    if (isSurface)
        return fmt::format("surface(zeros({}), type={})", join(shape, ", "), use.type);
    return fmt::format("texture({}{}))", use.type == "float" ? "rand(" : "randint(0, 8, ", join(shape, ", "));
}

} // namespace kp
