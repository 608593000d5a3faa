#include "core/compile/adapt/header_search.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/user_folders.h"
#include "core/compile/adapt/library_headers.h"
#include "core/compile/common_options.h"
#include "core/source/directives.h"
#include "core/toolkit/cutlass.h"

namespace kp::adapt {
namespace {

using scan::FoundHeader;
using scan::HeaderKind;

std::vector<fs::path> foldersNear(const fs::path& source) {
    std::vector<fs::path> folders;
    for (const fs::path& ancestor : trustedAncestors(source)) {
        folders.push_back(ancestor);
        for (const char* name : {"include", "inc", "Common", "common", "common/inc", "src", "utils"})
            folders.push_back(ancestor / name);
    }
    return folders;
}

} // namespace

std::vector<fs::path> trustedAncestors(const fs::path& file) {
    constexpr std::size_t levels = 5;
    std::vector<fs::path> ancestors;
    for (fs::path folder = file.parent_path();
         ancestors.size() < levels && folder != folder.root_path() && folder != "/usr"; folder = folder.parent_path()) {
        std::error_code absent;
        const fs::file_status status = fs::status(folder, absent);
        if (!absent && (status.permissions() & fs::perms::others_write) != fs::perms::none)
            break;
        ancestors.push_back(folder);
    }
    return ancestors;
}

HeaderSearch::HeaderSearch(const CompileRequest& request, const Toolkit& toolkit)
    : m_request(request), m_toolkit(toolkit), m_files(request.unsavedHeaders), m_folders(includeFoldersOf(request)) {
    std::erase_if(m_folders, [&](const fs::path& folder) {
        std::error_code absent;
        return toolkit.ownsHeader(fs::canonical(folder, absent).native() + '/');
    });
}

const std::string* HeaderSearch::look(const fs::path& path) {
    m_lookedAt.insert(path);
    if (m_lookedAt.size() > 10 * limits::includedFiles)
        throw badInput("The source includes more than the limit of {}.", counted(limits::includedFiles, "file"));
    return m_files.text(path);
}

void HeaderSearch::dependOn(const std::string& path) {
    m_lookedAt.insert(path);
    m_files.observe(path);
}

bool HeaderSearch::isInstalled(const std::string& name) {
    std::string folders = "/usr/local/include:/usr/include";
    for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"})
        folders += ':' + environmentVariable(variable).value_or("");
    const std::string lines = replaceAll(folders, ":", "\n");
    return std::ranges::any_of(splitLines(lines), [&](const fs::path& folder) {
        return folder.is_absolute() && look(folder / name) != nullptr;
    });
}

std::optional<FoundHeader> HeaderSearch::findOwn(std::span<const fs::path> folders, const std::string& name) {
    for (const fs::path& folder : folders) {
        if (const std::string* text = look(folder / name)) {
            const fs::path path = absolutePath(folder / name);
            if (m_toolkit.ownsHeader(path.native()))
                return FoundHeader{HeaderKind::Device};
            return FoundHeader{HeaderKind::Own, path, text};
        }
    }
    return std::nullopt;
}

std::optional<FoundHeader> HeaderSearch::findNearby(const std::string& name) {
    for (const NearbyHeader& earlier : m_nearbyHeaders) {
        if (auto found = findOwn({&earlier.folder, 1}, name))
            return found;
    }
    for (const fs::path& folder : foldersNear(m_request.sourcePath)) {
        if (auto found = findOwn({&folder, 1}, name)) {
            m_nearbyHeaders.push_back({name, folder});
            return found;
        }
    }
    return std::nullopt;
}

/// In the copy that one of the include folders belongs to, or else in the machine's.
std::optional<FoundHeader> HeaderSearch::findInCutlass(const std::string& name) {
    std::vector<fs::path> known = m_folders;
    std::ranges::transform(m_nearbyHeaders, std::back_inserter(known), &NearbyHeader::folder);
    std::vector<fs::path> folders;
    for (const fs::path& folder : known)
        folders = folders.empty() ? cutlassFoldersAt(folder) : folders;
    for (const fs::path& folder : folders.empty() ? m_toolkit.cutlassFolders : folders) {
        if (auto found = findOwn({&folder, 1}, name)) {
            m_nearbyHeaders.push_back({name, folder});
            return found;
        }
    }
    return std::nullopt;
}

/// Programs test a header's guard to learn whether it was included.
std::vector<std::string> HeaderSearch::macrosOf(const fs::path& libraryHeader) {
    constexpr std::size_t headBytes = 8'000;
    std::vector<std::string> macros;
    const std::string* text = look(libraryHeader);
    for (const Directive& each : directivesIn(text != nullptr ? std::string_view(*text).substr(0, headBytes) : "")) {
        if (macros.empty() && each.name() == "define" && each.operands().size() == 1)
            macros.emplace_back(each.operand());
    }
    if (libraryHeader.filename() == "cuda.h")
        macros.push_back(fmt::format("CUDA_VERSION {}", m_toolkit.version.encoded()));
    return macros;
}

FoundHeader HeaderSearch::find(const std::string& name, bool isQuoted, const std::string& includer) {
    const fs::path beside = fs::path(includer).parent_path();
    if (auto found = findOwn({&beside, isQuoted ? 1U : 0U}, name))
        return *found;
    if (auto found = findOwn(m_folders, name))
        return *found;
    if (isStandardHeader(name))
        return {HeaderKind::Standard};
    for (const fs::path& folder : m_toolkit.includeFolders) {
        std::error_code ignored;
        if (!fs::exists(folder / name, ignored)) {
            m_lookedAt.insert(folder / name);
            continue;
        }
        return isDeviceHeader(name) ? FoundHeader{.kind = HeaderKind::Device, .macros = macrosOf(folder / name)}
                                    : FoundHeader{HeaderKind::Host};
    }
    if (auto found = findNearby(name))
        return *found;
    if (auto found = isCutlassHeader(name) ? findInCutlass(name) : std::nullopt)
        return *found;
    return {.kind = HeaderKind::Missing, .isInstalled = isInstalled(name)};
}

std::vector<Dependency> HeaderSearch::dependencies() {
    std::vector<Dependency> dependencies;
    dependencies.reserve(m_lookedAt.size());
    for (const std::string& path : m_lookedAt)
        dependencies.push_back(m_files.observe(path));
    return dependencies;
}

} // namespace kp::adapt
