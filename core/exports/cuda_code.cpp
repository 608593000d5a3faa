#include "core/exports/cuda_code.h"

#include "core/base/embedded.h"
#include "core/base/text.h"
#include "core/source/main_function.h"

#include <fmt/ranges.h>

#include <cmath>

namespace kp::exports {
namespace {

std::string valueOf(const ExportLayout& layout, const BufferArgument& argument) {
    const std::string& buffer = layout.nameOf(argument.buffer);
    if (const auto* pointer = std::get_if<AsPointer>(&argument.kind))
        return pointer->offset == 0 ? fmt::format("at({})", buffer)
                                    : fmt::format("at({}, {})", buffer, pointer->offset);
    const auto& [map, isInMemory] = std::get<AsTensorMap>(argument.kind);
    const auto listOf = [axes = map.axes](auto member) {
        std::vector<std::uint64_t> values;
        std::ranges::transform(axes, std::back_inserter(values), member);
        return fmt::format("{{{}}}", fmt::join(values, ", "));
    };
    const std::string made = fmt::format(
        "tensorMap({}.data + {}, {}, {}, {}, {}, {}, {}, {}, {}, {:d})", buffer, map.address,
        static_cast<int>(map.element), listOf(&TensorAxis::size), listOf(&TensorAxis::strideBytes),
        listOf(&TensorAxis::box), listOf(&TensorAxis::step), modeOfBytes(map.interleaveBytes, smallestInterleave),
        modeOfBytes(map.swizzleBytes, smallestSwizzle), modeOfBytes(map.l2PromotionBytes, smallestL2Promotion),
        map.fillsWithNan);
    return isInMemory ? fmt::format("onDevice({})", made) : made;
}

/// Nothing for a value that no plain literal gives exactly.
std::optional<std::string> numberOf(const Type& type, const Bytes& bytes) {
    if (type.kind != TypeKind::Scalar || type.size > sizeof(double))
        return std::nullopt;
    const Number value = loadScalar(type.scalar, bytes.data());
    if (!isFloating(type.scalar))
        return std::abs(value.toDouble()) < 0x1p62 ? std::optional(value.toString()) : std::nullopt;
    if ((type.scalar != Scalar::F32 && type.scalar != Scalar::F64) || !std::isfinite(value.toDouble()))
        return std::nullopt;
    const std::string text = formatScalar(type.scalar, bytes.data());
    return text + (text.find_first_of(".e") == std::string::npos ? ".0" : "") + (type.scalar == Scalar::F32 ? "f" : "");
}

std::string argumentOf(const ExportLayout& layout, const KernelCall& call, std::size_t parameter) {
    const Type& type = layout.kernelOf(call).parameters.at(parameter).type;
    const Bytes& bytes = call.launch.parameters.at(parameter);
    std::string text = fmt::format("Bytes{{{{{}}}}}", fmt::join(bytes, ", "));
    bool hasBuffers = false;
    for (const BufferArgument& argument : call.buffers) {
        if (argument.parameter != parameter)
            continue;
        const auto* map = std::get_if<AsTensorMap>(&argument.kind);
        if (bytes.size() == (map != nullptr && !map->isInMemory ? TensorMap::encodedBytes : sizeof(DeviceAddress)))
            return valueOf(layout, argument);
        text += fmt::format(".with({}, {})", argument.offset, valueOf(layout, argument));
        hasBuffers = true;
    }
    return hasBuffers ? text : numberOf(type, bytes).value_or(text);
}

std::string statementsOf(const ExportLayout& layout, const KernelCall& call) {
    const KernelLaunch& launch = call.launch;
    const Kernel& kernel = layout.kernelOf(call);
    std::string text = fmt::format("start({}, {{dim3({}), dim3({}), {}, dim3({}), {}}}, stream", addressOf(kernel),
                                   toString(launch.grid), toString(launch.block), launch.sharedBytes,
                                   launch.cluster ? toString(*launch.cluster) : "0", launch.traits.syncsGrid);
    for (std::size_t index = 0; index < kernel.parameters.size(); ++index)
        text += fmt::format(",\n      /* {} */ {}", kernel.parameters[index].name, argumentOf(layout, call, index));
    text += ");\n";
    for (const std::vector<std::size_t>& ring : call.swaps) {
        for (std::size_t index = 1; index < ring.size(); ++index)
            text += fmt::format("std::swap({}, {});\n", layout.nameOf(ring[index - 1]), layout.nameOf(ring[index]));
    }
    return text;
}

std::string repeated(std::string_view counter, std::uint64_t times, const std::string& statements) {
    return times == 1 ? statements
                      : fmt::format("for (long long {0} = 0; {0} < {1}; ++{0}) {{\n{2}}}\n", counter, times,
                                    indented(statements));
}

std::string launchFunction(const ExportLayout& layout) {
    const LaunchPlan& plan = layout.run().plan();
    std::string parameters;
    std::string before;
    std::string after;
    for (const ExportedBuffer& buffer : layout.buffers()) {
        parameters += fmt::format("Buffer& {}, ", buffer.name);
        if (buffer.spec.symbol.empty())
            continue;
        before += fmt::format(
            "check(cudaMemcpyToSymbolAsync(::{0}, {1}.data, {1}.bytes, 0, cudaMemcpyDeviceToDevice, stream));\n",
            buffer.spec.name, buffer.name);
        after += fmt::format(
            "check(cudaMemcpyFromSymbolAsync({1}.data, ::{0}, {1}.bytes, 0, cudaMemcpyDeviceToDevice, stream));\n",
            buffer.spec.name, buffer.name);
    }
    std::string calls;
    for (const KernelCall& call : plan.calls)
        calls += repeated("turn", call.repeats, statementsOf(layout, call));
    return fmt::format(
        "namespace exported {{\n\nvoid launch({}cudaStream_t stream) {{\n{}}}\n\n}} // namespace exported\n",
        parameters, indented(before + repeated("cycle", plan.cycles, calls) + after));
}

} // namespace

std::string addressOf(const Kernel& kernel) {
    const std::string plain = replaceAll(withoutParameterList(kernel.name), "(anonymous namespace)::", "");
    const std::string_view types = std::string_view(kernel.name).substr(withoutParameterList(kernel.name).size());
    return types.empty() ? "&::" + plain : fmt::format("static_cast<void (*){}>(&::{})", types, plain);
}

std::string launchingCode(const ExportLayout& layout, const fs::path& folder) {
    const Build& build = *layout.run().build;
    std::string text(embeddedText("resources/export/support.cuh"));
    const auto hasTensorMap = [](const KernelCall& call) {
        return std::ranges::any_of(
            call.buffers, [](const BufferArgument& each) { return std::holds_alternative<AsTensorMap>(each.kind); });
    };
    if (std::ranges::any_of(layout.run().plan().calls, hasTensorMap))
        (text += '\n') += embeddedText("resources/export/tensor_map.cuh");
    text += '\n';
    for (const Define& define : build.options.defines)
        text += fmt::format("#define {} {}\n", define.name, define.value.value_or("1"));
    const bool hasMain = definesMain(build.source);
    text += hasMain ? "#pragma nv_diag_suppress 940 // Only main() may end without a return.\n#pragma GCC diagnostic "
                      "ignored \"-Wreturn-type\"\n#define main originalMain\n"
                    : "";
    const bool standsAlone = layout.includeFolders().empty() && !folder.empty();
    text += standsAlone ? build.source : "#include " + literalOf((folder / layout.source()).native());
    text += hasMain ? "\n#undef main\n" : "\n";
    for (const Define& define : build.options.defines)
        text += fmt::format("#undef {}\n", define.name.substr(0, define.name.find('(')));
    return text + '\n' + launchFunction(layout);
}

std::vector<std::string> nvccWords(const ExportLayout& layout, const fs::path& folder) {
    std::vector<std::string> words = layout.compilerOptions();
    words.emplace_back("--expt-relaxed-constexpr");
    const std::string target = layout.run().build->target.name();
    if (target.ends_with('a') || target.ends_with('f')) // Its code suits no other GPU.
        words.push_back(fmt::format("-gencode=arch=compute_{0},code=sm_{0}", target.substr(target.find('_') + 1)));
    for (const fs::path& include : layout.includeFolders())
        words.push_back("-I" + (folder / include).string());
    return words;
}

} // namespace kp::exports
