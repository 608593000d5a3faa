#include "core/exports/python_code.h"

#include "core/base/text.h"
#include "core/exports/cuda_code.h"

#include <cmath>
#include <fmt/ranges.h>

namespace kp::exports {
namespace {

std::string namesOf(const ExportLayout& layout) {
    std::string names;
    for (const ExportedBuffer& buffer : layout.buffers())
        names += (names.empty() ? "" : ", ") + buffer.name;
    return names;
}

std::string listOf(const ExportLayout& layout) {
    return '[' + namesOf(layout) + ']';
}

std::string optionsOf(const ExportLayout& layout, const std::vector<std::string>& words) {
    std::vector<std::string> items;
    for (const std::string& word : words) {
        if (!word.starts_with("-I"))
            items.push_back(literalOf(word));
    }
    for (const fs::path& include : layout.includeFolders())
        items.push_back(fmt::format("\"-I\" + str(folder / {})", literalOf(include.native())));
    return fmt::format("[{}]", join(items, ", "));
}

std::string head(const ExportLayout& layout, std::string_view imports) {
    return fmt::format("# {} with the launch and the data that it had in Kernelpad.\nfrom pathlib import Path\n\n{}\n\n"
                       "folder = Path(__file__).resolve().parent / {}\n",
                       literalOf(layout.run().build->sourcePath.filename().native()), imports,
                       literalOf(layout.folder().filename().native()));
}

/// Loads the buffers, calls launch() and saves the outputs.
std::string mainPart(const ExportLayout& layout, bool isCuPy) {
    std::string text;
    for (const ExportedBuffer& buffer : layout.buffers()) {
        const auto [scalar, shape] = buffer.asArray(isCuPy);
        const std::string type = isCuPy ? literalOf(nameOf(scalar)) : fmt::format("torch.{}", nameOf(scalar));
        const std::string extents = fmt::format("[{}]", fmt::join(shape, ", "));
        text += buffer.isZero()
                    ? fmt::format("{} = {}.zeros({}, dtype={}{})\n", buffer.name, isCuPy ? "cupy" : "torch", extents,
                                  type, isCuPy ? "" : ", device=\"cuda\"")
                    : fmt::format("{0} = load(\"{0}.bin\").view({1}).reshape({2})\n", buffer.name, type, extents);
    }
    text += fmt::format("{} = launch({})\n", listOf(layout), namesOf(layout));
    for (const ExportedBuffer& buffer : layout.buffers())
        text += buffer.isOutput ? fmt::format("save({0}, \"{0}.out.bin\")\n", buffer.name) : "";
    return fmt::format(R"(

def load(name):
    return {}(numpy.fromfile(folder / name, "uint8")){}


def save(array, name):
    {}.tofile(folder / name)
    print("Wrote", folder / name)


if __name__ == "__main__":
{})",
                       isCuPy ? "cupy.asarray" : "torch.from_numpy", isCuPy ? "" : ".cuda()",
                       isCuPy ? "array.get()" : "array.view(torch.uint8).cpu().numpy()", indented(text));
}

std::string cupyArgument(const ExportLayout& layout, const KernelCall& call, std::size_t parameter) {
    const Type& type = layout.kernelOf(call).parameters.at(parameter).type;
    const Bytes& bytes = call.launch.parameters.at(parameter);
    std::string pointers;
    for (const BufferArgument& argument : call.buffers) {
        const auto* pointer = std::get_if<AsPointer>(&argument.kind);
        if (pointer == nullptr)
            throw badInput("CuPy cannot make a tensor map. Export it as cuda or torch.");
        if (argument.parameter != parameter)
            continue;
        const std::string& buffer = layout.nameOf(argument.buffer);
        if (type.kind == TypeKind::Pointer && pointer->offset == 0)
            return buffer;
        pointers += fmt::format(", ({}, {}.data.ptr + {})", argument.offset, buffer, pointer->offset);
    }
    if (type.isNumeric() && isKnownToNumPy(type.scalar) && pointers.empty() && type.scalar != Scalar::Bool) {
        if (const Number value = loadScalar(type.scalar, bytes.data()); std::isfinite(value.toDouble()))
            return fmt::format("numpy.{}({})", nameOf(type.scalar),
                               isFloating(type.scalar) ? fmt::format("{:#}", value.toDouble()) : value.toString());
    }
    return fmt::format("packed(\"{:02x}\"{})", fmt::join(bytes, ""), pointers);
}

std::string cupyStatements(const ExportLayout& layout, const KernelCall& call, bool takesNames) {
    const KernelLaunch& launch = call.launch;
    const Kernel& kernel = layout.kernelOf(call);
    if (launch.cluster && !launch.traits.requiredCluster)
        throw badInput("CuPy cannot launch clusters. Give the kernel __cluster_dims__, or export it as cuda or torch.");
    std::string arguments;
    for (std::size_t index = 0; index < kernel.parameters.size(); ++index)
        arguments += fmt::format("    {},  # {}\n", cupyArgument(layout, call, index), kernel.parameters[index].name);
    std::string text =
        fmt::format("start({}, ({},), ({},), {}, [\n{}])\n", literalOf(takesNames ? addressOf(kernel) : kernel.symbol),
                    toString(launch.grid), toString(launch.block), launch.sharedBytes, arguments);
    for (const std::vector<std::size_t>& ring : call.swaps) {
        for (std::size_t index = 1; index < ring.size(); ++index)
            text += fmt::format("{0}, {1} = {1}, {0}\n", layout.nameOf(ring[index - 1]), layout.nameOf(ring[index]));
    }
    return text;
}

std::string pythonLoop(std::uint64_t times, const std::string& statements) {
    return times == 1 ? statements : fmt::format("for _ in range({}):\n{}", times, indented(statements));
}

} // namespace

std::string cupyScript(const ExportLayout& layout) {
    const Build& build = *layout.run().build;
    const LaunchPlan& plan = layout.run().plan();
    // CuPy gives NVRTC the whole file, where Kernelpad leaves the host code out.
    const bool usesNvrtc = build.options.compiler == CompilerKind::Nvrtc && build.report.hostLines.empty() &&
                           !contains(build.source, "#include <c");
    std::vector<std::string> options = usesNvrtc ? layout.compilerOptions() : nvccWords(layout, {});
    for (const Define& define : build.options.defines)
        options.push_back("-D" + define.toString());
    std::vector<std::string> names;
    std::string instances;
    std::string before;
    std::string after;
    std::string calls;
    for (const KernelCall& call : plan.calls) {
        names.push_back(literalOf(addressOf(layout.kernelOf(call))));
        instances += fmt::format("\nauto exportedKernel{} = {};", names.size(), addressOf(layout.kernelOf(call)));
        calls += pythonLoop(call.repeats, cupyStatements(layout, call, usesNvrtc));
    }
    for (const ExportedBuffer& buffer : layout.buffers()) {
        if (buffer.spec.symbol.empty())
            continue;
        before += fmt::format("module.get_global({0}).copy_from({1}.data, {1}.nbytes)\n", literalOf(buffer.spec.symbol),
                              buffer.name);
        after += fmt::format("{1}.data.copy_from(module.get_global({0}), {1}.nbytes)\n", literalOf(buffer.spec.symbol),
                             buffer.name);
    }
    const std::string list = listOf(layout);
    return head(layout, "import cupy\nimport numpy") +
           fmt::format(R"(module = cupy.RawModule(
    code=(folder / {}).read_text(errors="replace"){},
    options=tuple({}),
    {},
    enable_cooperative_groups={},
)


def packed(digits, *pointers):
    """An argument as it lies in memory."""
    value = bytearray.fromhex(digits)
    for offset, address in pointers:
        value[offset:offset + 8] = address.to_bytes(8, "little")
    return numpy.frombuffer(value, [("bytes", "uint8", len(value))])


def start(name, grid, block, shared_bytes, arguments):
    kernel = module.get_function(name)
    if shared_bytes > 0:
        kernel.max_dynamic_shared_size_bytes = shared_bytes
    kernel(grid, block, tuple(arguments), shared_mem=shared_bytes)


def launch({}):
{})",
                       literalOf(layout.source().native()), usesNvrtc ? "" : " + " + literalOf(instances),
                       optionsOf(layout, options),
                       usesNvrtc ? fmt::format("name_expressions=[{}]", join(names, ", ")) : "backend=\"nvcc\"",
                       plan.syncsGrid() ? "True" : "False", namesOf(layout),
                       indented(before + pythonLoop(plan.cycles, calls) + after + "return " + list)) +
           mainPart(layout, true);
}

std::string torchScript(const ExportLayout& layout) {
    // PyTorch forbids the conversions and the operators of halves.
    std::vector<std::string> options = nvccWords(layout, {});
    for (const char* macro : {"HALF_OPERATORS", "HALF_CONVERSIONS", "HALF2_OPERATORS", "BFLOAT16_CONVERSIONS"})
        options.push_back(fmt::format("-U__CUDA_NO_{}__", macro));
    std::erase(options, "--std=c++17"); // It names the standard that it needs.
    std::string name = layout.folder().filename();
    std::ranges::replace_if(name, std::not_fn(isIdentifierCharacter), '_');
    return head(layout, "import numpy\nimport torch\nimport torch.utils.cpp_extension") +
           fmt::format(R"(module = torch.utils.cpp_extension.load(
    "exported_{}",
    [str(folder / "extension.cu")],
    extra_cuda_cflags={},
)
launch = module.launch  # It takes and returns {}.
)",
                       name, optionsOf(layout, options), listOf(layout)) +
           mainPart(layout, false);
}

std::string torchExtension(const ExportLayout& layout) {
    std::string parameters;
    std::string buffers;
    std::string tensors;
    std::string results;
    for (const ExportedBuffer& buffer : layout.buffers()) {
        parameters += fmt::format("{}torch::Tensor {}Tensor", parameters.empty() ? "" : ", ", buffer.name);
        buffers += fmt::format("    exported::Buffer {0} = bufferOf({0}Tensor, {1}, \"{0}\");\n", buffer.name,
                               buffer.spec.bytes());
        tensors += fmt::format("{}Tensor, ", buffer.name);
        results += fmt::format("holderOf({}, given), ", buffer.name);
    }
    return "#include <c10/cuda/CUDAGuard.h>\n#include <c10/cuda/CUDAStream.h>\n#include <torch/extension.h>\n\n" +
           launchingCode(layout, {}) +
           fmt::format(R"(
// The grid and the other arguments suit only the sizes that were exported.
static exported::Buffer bufferOf(const torch::Tensor& tensor, size_t bytes, const char* name) {{
    TORCH_CHECK(tensor.is_cuda() && tensor.is_contiguous() && tensor.nbytes() == bytes, name,
                " must be a contiguous CUDA tensor of ", bytes, " bytes.");
    return {{static_cast<char*>(tensor.data_ptr()), bytes}};
}}

// After a swap, that is another than before.
static torch::Tensor holderOf(exported::Buffer buffer, const std::vector<torch::Tensor>& tensors) {{
    return *std::find_if(tensors.begin(), tensors.end(), [&](const auto& each) {{ return each.data_ptr() == buffer.data; }});
}}

static std::vector<torch::Tensor> launchOnTensors({}) {{
    const std::vector<torch::Tensor> given{{{}}};
{}    const c10::cuda::OptionalCUDAGuard guard(given.empty() ? std::nullopt : std::optional(given[0].device()));
    exported::launch({}c10::cuda::getCurrentCUDAStream());
    return {{{}}};
}}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, extension) {{ extension.def("launch", launchOnTensors); }}
)",
                       parameters, tensors, buffers, namesOf(layout) + (buffers.empty() ? "" : ", "), results);
}

} // namespace kp::exports
