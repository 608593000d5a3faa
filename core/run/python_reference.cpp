#include "core/run/python_reference.h"

#include "core/base/embedded.h"
#include "core/base/scratch_folder.h"
#include "core/base/text.h"
#include "core/base/tool_run.h"
#include "core/base/user_folders.h"
#include "core/data/buffer_file.h"
#include "core/data/files/data_file.h"
#include "core/setup/tensor_map_text.h"

namespace kp {
namespace {

/// Writes a call's arguments as the expressions that call_reference.py reads.
class ArgumentWriter {
public:
    ArgumentWriter(const LaunchPlan& plan, std::size_t parameter)
        : m_plan(plan), m_call(plan.calls.front()), m_parameter(parameter) {}

    std::string textOf(const Type& type, std::uint64_t offset) const {
        if (const BufferArgument* buffer = m_call.bufferAt(m_parameter, offset);
            buffer != nullptr && !isComposite(type))
            return textOf(*buffer);
        if (type.isNumeric()) {
            const Number value = loadScalar(type.scalar, &m_call.launch.parameters.at(m_parameter).at(offset));
            return isFloating(type.scalar) ? fmt::format("float('{}')", value.toDouble()) : value.toString();
        }
        std::vector<std::string> parts;
        for (std::uint64_t index = 0; type.kind == TypeKind::Array && index < type.count; ++index)
            parts.push_back(textOf(type.element(), offset + index * type.element().size));
        for (const Member& member : type.kind == TypeKind::Struct ? type.members : std::vector<Member>()) {
            if (member.bitWidth == 0)
                parts.push_back(fmt::format("'{}': {}", member.name, textOf(member.type, offset + member.offset)));
        }
        if (type.kind == TypeKind::Struct)
            return fmt::format("struct(**{{{}}})", join(parts, ", "));
        return type.kind == TypeKind::Array ? fmt::format("[{}]", join(parts, ", ")) : "None";
    }

private:
    static bool isComposite(const Type& type) {
        return (type.kind == TypeKind::Struct || type.kind == TypeKind::Array) && !isTensorMapType(type);
    }

    std::string textOf(const BufferArgument& argument) const {
        const BufferSpec& buffer = m_plan.buffers.at(argument.buffer);
        const auto* pointer = std::get_if<AsPointer>(&argument.kind);
        const std::int64_t offset = pointer != nullptr ? pointer->offset : 0;
        const auto size = static_cast<std::int64_t>(buffer.element.size);
        if (offset < 0 || offset % size != 0)
            throw badInput("Python cannot take a pointer that is not at an element of {}.", buffer.name);
        return fmt::format("buffer({}, {})", argument.buffer,
                           offset / size * (buffer.element.isUniform() ? std::ssize(buffer.element.lanes) : 1));
    }

    const LaunchPlan& m_plan;
    const KernelCall& m_call;
    std::size_t m_parameter;
};

void writeArguments(const RunRequest& run, const fs::path& folder) {
    const LaunchPlan& plan = run.plan();
    for (std::size_t index = 0; const BufferSpec& buffer : plan.buffers) {
        if (const fs::path file = folder / fmt::format("{}.npy", index++); buffer.symbol.empty())
            saveBuffer(buffer, initialElementsOf(buffer), file);
    }
    std::vector<std::string> arguments;
    for (const Parameter& parameter : run.kernel.parameters)
        arguments.push_back(ArgumentWriter(plan, arguments.size()).textOf(parameter.type, 0));
    writeFileAtomically(folder / "arguments.txt", asBytes(fmt::format("[{}]", join(arguments, ", "))),
                        FileRole::Disposable);
}

} // namespace

Reference callPythonReference(const FileMember& function, const RunRequest& run, const std::stop_token& stop) {
    requireConsent(run.input);
    const fs::path file = absolutePath(run.input.project.folder / function.file);
    if (std::error_code absent; !fs::is_regular_file(file, absent))
        throw badInput("{} does not exist.", file.string());
    const auto folder = std::make_shared<ScratchFolder>();
    writeArguments(run, folder->path());
    const std::string python = environmentVariable("KERNELPAD_PYTHON").value_or("python3");
    const ToolResult called =
        runTool({python, "-B", "-c", std::string(embeddedText("resources/python/call_reference.py")), file,
                 function.name, folder->path()},
                {.stop = stop});
    if (const std::vector<std::string_view> lines = splitLines(trim(called.output)); !called.succeeded)
        throw badInput("{}", lines.empty() ? python + " failed." : lines.back());

    // Only the buffers that the function was given are its to judge.
    GivenResults results;
    for (std::size_t index = 0; index < run.plan().buffers.size(); ++index) {
        const BufferSpec& buffer = run.plan().buffers[index];
        if (std::ranges::count(run.plan().calls.front().buffers, index, &BufferArgument::buffer) == 0 ||
            !buffer.symbol.empty())
            continue;
        BufferSpec& result = results.buffers.emplace_back(BufferSpec{buffer.name, buffer.element, buffer.shape});
        const fs::path output = folder->path() / fmt::format("{}.out.npy", index);
        results.isWritten.push_back(regularFileStatus(output).has_value());
        if (results.isWritten.back()) {
            linkDataFile(result, {output});
            result.data.read = [folder, read = result.data.read](std::uint64_t first, std::span<std::uint8_t> target) {
                read(first, target);
            };
        }
    }
    return {.name = FileMember{file.filename(), function.name}.text(),
            .plan = run.plan(),
            .id = folder->path(),
            .results = std::move(results)};
}

} // namespace kp
