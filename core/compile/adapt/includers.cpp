#include "core/compile/adapt/includers.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace kp::adapt {
namespace {

std::vector<fs::path> programsNear(const fs::path& header, HeaderSearch& search) {
    constexpr std::size_t levels = 3;
    constexpr std::size_t mostPrograms = 20;
    std::vector<fs::path> programs;
    const std::vector<fs::path> folders = trustedAncestors(header);
    for (const fs::path& folder : std::span(folders).first(std::min(folders.size(), levels))) {
        search.dependOn(folder / "*.cu");
        const std::size_t earlier = programs.size();
        for (const fs::directory_entry& entry : listFolder(folder)) {
            if (entry.path().extension() == ".cu")
                programs.push_back(entry.path());
        }
        std::sort(programs.begin() + static_cast<std::ptrdiff_t>(earlier), programs.end());
    }
    programs.resize(std::min(programs.size(), mostPrograms));
    return programs;
}

/// Returns whether there were any.
bool takeUses(const ScannedSource& program, ScannedSource& header) {
    std::vector<std::size_t>& open = header.kernels.openTemplates;
    std::set<std::size_t> filled;
    for (const scan::KernelUse& use : program.kernels.uses) {
        const scan::Lexeme& name = program.code[program.declarations[use.declaration].nameAt];
        const auto same = std::find_if(open.begin(), open.end(), [&](std::size_t index) {
            const scan::Lexeme& own = header.code[header.declarations[index].nameAt];
            return own.text == name.text && own.first == name.first &&
                   header.unit.pathOf(own) == program.unit.pathOf(name);
        });
        if (same != open.end()) {
            header.kernels.uses.push_back({.name = use.name, .declaration = *same, .site = use.site});
            filled.insert(*same);
        }
    }
    std::erase_if(open, [&](std::size_t index) { return filled.contains(index); });
    return !filled.empty();
}

} // namespace

std::vector<Diagnostic> takeUsesFromIncluders(ScannedSource& header, const Toolkit& toolkit) {
    const fs::path& path = header.request.sourcePath;
    if (header.kernels.openTemplates.empty() || !isAmong(path.extension().native(), {".cuh", ".h", ".hpp", ".inl"}))
        return {};
    CompileRequest request = header.request;
    request.unsavedHeaders.insert(request.unsavedHeaders.begin(), {path, request.source});
    std::vector<Diagnostic> notes;
    for (const fs::path& candidate : programsNear(path, header.headers)) {
        try {
            const std::string* text = header.kernels.openTemplates.empty() ? nullptr : header.headers.look(candidate);
            if (text == nullptr)
                continue;
            request.sourcePath = candidate;
            request.source = *text;
            ScannedSource program(request, toolkit);
            // One that gives no instance today may come to, by an edit to any of its files.
            for (const Dependency& each : program.headers.dependencies()) {
                if (absolutePath(each.path) != path)
                    header.headers.dependOn(each.path);
            }
            if (!takeUses(program, header))
                continue;
            notes.push_back(
                {.severity = Severity::Note,
                 .message = fmt::format("template arguments were taken from the launches in {}", candidate.string())});
        } catch (const Error&) { // That file is no concern of this build.
            continue;
        }
    }
    return notes;
}

} // namespace kp::adapt
