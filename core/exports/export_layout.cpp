#include "core/exports/export_layout.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/data/buffer_file.h"
#include "core/project/source_tree.h"
#include "core/toolkit/cutlass.h"

#include <ranges>

namespace kp::exports {
namespace {

/// Either language's own words, and those of the exported code.
bool isReserved(std::string_view name) {
    return contains(
        " and as assert async await at check cupy cycle def del elif except exported finally folder from given global "
        "guard "
        "import in is lambda launch load module nonlocal not numpy or pass raise save start stream torch turn "
        "with yield None True False ",
        fmt::format(" {} ", name));
}

void requireExportable(const RunRequest& run) {
    if (run.build->source.empty())
        throw badInput("A binary has no source to export.");
    for (const BufferSpec& buffer : run.plan().buffers) {
        if (buffer.holdsPointers)
            throw badInput("{} holds pointers, which an export cannot keep.", buffer.name);
    }
    for (const KernelCall& call : run.plan().calls) {
        for (const BufferArgument& argument : call.buffers) {
            const BufferSpec& buffer = run.plan().buffers.at(argument.buffer);
            if (std::holds_alternative<TextureOptions>(argument.kind))
                throw badInput("{} is a texture or a surface, which cannot be exported.", buffer.name);
            if (!buffer.symbol.empty())
                throw badInput("An argument points to the device variable {}, which cannot be exported.", buffer.name);
        }
    }
}

} // namespace

std::pair<Scalar, std::vector<std::uint64_t>> ExportedBuffer::asArray(bool isForNumPy) const {
    const Scalar own = spec.element.lanes.front().scalar;
    const bool isKnown = spec.element.isUniform() && sizeOf(own) <= sizeof(double) &&
                         (isKnownToNumPy(own) || (!isForNumPy && own <= Scalar::E5M2));
    const Scalar scalar = isKnown ? own : Scalar::U8;
    std::vector<std::uint64_t> shape = spec.shape;
    if (spec.element.size > sizeOf(scalar))
        shape.push_back(spec.element.size / sizeOf(scalar));
    return {scalar, shape};
}

ExportLayout::ExportLayout(const RunRequest& run, const fs::path& file)
    : m_run(run), m_folder(file.parent_path() / (file.stem().string() + "_files")), m_sources{run.build->sourcePath} {
    requireExportable(run);
    std::ranges::copy_if(run.build->headers, std::back_inserter(m_sources), [](const fs::path& header) {
        std::error_code absent; // As is a stand-in for a standard header.
        return fs::is_regular_file(header, absent);
    });
    for (const fs::path& source : m_sources) {
        if (std::error_code absent; fs::equivalent(source, file, absent) || liesIn(m_folder, source))
            throw badInput("The export would overwrite {}, which it is made from. Choose another name.",
                           source.string());
    }
    for (std::size_t index = 0; const BufferSpec& spec : run.plan().buffers) {
        std::string name = spec.name;
        std::ranges::replace_if(name, std::not_fn(isIdentifierCharacter), '_');
        while (isReserved(name) || std::ranges::count(m_buffers, name, &ExportedBuffer::name) > 0)
            name += '_';
        const auto isOnlyRead = [&](const KernelCall& call) {
            return call.swaps.empty() && std::ranges::all_of(call.buffers, [&](const BufferArgument& argument) {
                       const Type& type = kernelOf(call).parameters.at(argument.parameter).type;
                       return argument.buffer != index || (std::holds_alternative<AsPointer>(argument.kind) &&
                                                           type.kind == TypeKind::Pointer && type.element().isConst);
                   });
        };
        if (spec.fill != Fill::Initial)
            m_buffers.push_back(
                {spec, name, !spec.symbol.empty() || !std::ranges::all_of(run.plan().calls, isOnlyRead)});
        ++index;
    }
}

const std::string& ExportLayout::nameOf(std::size_t planBuffer) const {
    return std::ranges::find(m_buffers, &m_run.plan().buffers.at(planBuffer),
                             [](const ExportedBuffer& each) { return &each.spec; })
        ->name;
}

const Kernel& ExportLayout::kernelOf(const KernelCall& call) const {
    return *std::ranges::find(m_run.build->kernels, call.launch.symbol, &Kernel::symbol);
}

fs::path ExportLayout::placeOf(const fs::path& original) const {
    return SourceTree(m_sources, m_folder / "source").moved(original);
}

fs::path ExportLayout::source() const {
    return placeOf(m_sources.front()).lexically_relative(m_folder);
}

/// Each header is reached from some folder above it. Kernelpad may have found that by itself.
std::vector<fs::path> ExportLayout::includeFolders() const {
    std::vector<fs::path> folders;
    for (const fs::path& file : m_sources.size() > 1 ? m_sources : std::vector<fs::path>()) {
        for (fs::path above = placeOf(file).lexically_relative(m_folder).parent_path(); !above.empty();
             above = above.parent_path()) {
            if (std::ranges::count(folders, above) == 0)
                folders.push_back(above);
        }
    }
    // The project's own order decides between headers of one name.
    for (const fs::path& given : std::views::reverse(m_run.build->options.includeFolders)) {
        if (const auto own = std::ranges::find(folders, placeOf(given).lexically_relative(m_folder));
            own != folders.end())
            std::rotate(folders.begin(), own, own + 1);
    }
    std::vector<fs::path> cutlass;
    for (const fs::path& given : m_run.build->options.includeFolders)
        cutlass = cutlass.empty() ? cutlassFoldersAt(given) : cutlass;
    if (m_run.build->usesCutlass)
        std::ranges::copy(cutlass.empty() ? findCutlass() : cutlass, std::back_inserter(folders));
    return folders;
}

std::vector<std::string> ExportLayout::compilerOptions() const {
    const BuildOptions& options = m_run.build->options;
    std::vector<std::string> words{fmt::format("--std={}", kp::nameOf(std::max(options.standard, CppStandard::Cpp17)))};
    if (options.usesFastMath)
        words.emplace_back("--use_fast_math");
    if (options.maxRegisters > 0)
        words.push_back(fmt::format("--maxrregcount={}", options.maxRegisters));
    std::ranges::copy(options.extraOptions, std::back_inserter(words));
    return words;
}

void ExportLayout::writeFolder() const {
    for (const fs::path& file : m_sources) {
        std::error_code ignored; // Writing the file says more.
        fs::create_directories(placeOf(file).parent_path(), ignored);
        writeFileAtomically(placeOf(file), asBytes(&file == m_sources.data() ? m_run.build->source
                                                                             : readFile(file, limits::sourceBytes)));
    }
    for (const ExportedBuffer& buffer : m_buffers) {
        if (!buffer.isZero())
            saveBuffer(buffer.spec, initialElementsOf(buffer.spec), m_folder / (buffer.name + ".bin"));
    }
}

std::string indented(std::string_view lines) {
    std::string text;
    for (const std::string_view line : splitLines(lines))
        text += line.empty() ? "" : fmt::format("    {}\n", line);
    return text;
}

std::string literalOf(std::string_view text) {
    return '"' + replaceAll(replaceAll(replaceAll(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n") + '"';
}

} // namespace kp::exports
