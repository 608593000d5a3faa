#include "core/cache/foreign/owner_check.h"

#include "core/base/user_folders.h"

namespace kp::foreign {
namespace {

/// A larger folder is judged by this many of its names, which come in no order.
constexpr std::size_t sampleNames = 2'000;
/// Entries and subfolders that are tried for one proof.
constexpr int proofEffort = 1'000;
/// A cache that is not named may hold this many more unrelated files than entries.
constexpr std::size_t toleratedUnrelated = 8;

constexpr std::array homeAndTreeMarks{
    ".bashrc",  ".profile",    ".zshrc",     ".ssh",           ".config",  ".cache",      ".local",
    ".git",     ".hg",         ".svn",       "CMakeLists.txt", "Makefile", "meson.build", "pyproject.toml",
    "setup.py", "__init__.py", "Cargo.toml", "package.json",   "src",      "include"};

bool isSourceFile(const FolderChild& child) {
    return NameEnd(child.name)
        .dropOneOf({".cu", ".cuh", ".c", ".cc", ".cpp", ".h", ".hpp", ".py", ".ipynb", ".rs", ".jl", ".f90", ".kpad"});
}

} // namespace

ToolSet toolsNamedBy(const CacheRoot& root) {
    ToolSet named;
    if (root.tool)
        named.add(*root.tool);
    for (const Reader* reader : toolReaders()) {
        for (const fs::path& place : reader->places()) {
            std::error_code ignored;
            if (fs::equivalent(place, root.folder, ignored))
                named.add(reader->traits.tool);
        }
    }
    return named;
}

template <typename Decide>
bool OwnerCheck::answer(Question question, const Reader& reader, Decide decide) {
    const Tool tool = reader.traits.tool;
    if (!m_asked[question].has(tool)) {
        m_asked[question].add(tool);
        try {
            if (decide())
                m_affirmed[question].add(tool);
        } catch (const Error&) { // What cannot be read proves nothing.
        }
    }
    return m_affirmed[question].has(tool);
}

bool OwnerCheck::holdsEntriesOf(const Reader& reader) {
    return answer(HoldsEntries, reader, [&] {
        int effortLeft = proofEffort;
        return isNamed(reader) || (reader.traits.isProvable && findProof(reader, m_folder, {}, effortLeft));
    });
}

bool OwnerCheck::isCacheOf(const Reader& reader) {
    return answer(IsCache, reader, [&] {
        if (reader.traits.tool == Tool::Kernelpad && isNamed(reader))
            return true; // Wherever the user has put it, nothing else lies in entries/ under our names.
        return holdsEntriesOf(reader) && (isNamed(reader) || !reader.needsNaming(m_folder)) && !isHomeOrSourceTree() &&
               isMostlyOwnedBy(reader);
    });
}

bool OwnerCheck::isParentFor(const Reader& reader) {
    return answer(IsParent, reader, [&] {
        if (reader.traits.parentName.empty())
            return false;
        const auto isUnrelated = [&](const FolderChild& child) {
            return reader.roleOf(m_folder, {}, child) == Role::Unrelated;
        };
        const auto holdsEntries = [&](const FolderChild& child) {
            const bool isInner = reader.roleOf(m_folder, {}, child) == Role::InnerCache;
            const auto inner = isInner ? m_folder.openChild(child.name) : std::nullopt;
            return inner && OwnerCheck(*inner, {}, m_context).holdsEntriesOf(reader);
        };
        const std::vector<FolderChild>& children = sample();
        const bool isCalledSo = isNamed(reader) || m_folder.name() == reader.traits.parentName;
        const bool fits = isCalledSo ? std::none_of(children.begin(), children.end(), isSourceFile)
                                     : std::none_of(children.begin(), children.end(), isUnrelated) &&
                                           std::any_of(children.begin(), children.end(), holdsEntries);
        return fits && !isHomeOrSourceTree();
    });
}

const std::vector<FolderChild>& OwnerCheck::sample() {
    if (!m_sample)
        m_sample = m_folder.list(sampleNames);
    return *m_sample;
}

bool OwnerCheck::findProof(const Reader& reader, const Folder& folder, Subpath subpath, int& effortLeft) {
    const EntryFolder subfolder(m_folder, folder);
    const auto proves = [&](const FolderChild& child) {
        const Role role = reader.roleOf(m_folder, subpath, child);
        if ((role != Role::Entry && role != Role::Subfolder) || --effortLeft < 0)
            return false;
        try {
            if (role == Role::Subfolder) {
                std::vector<std::string> deeper(subpath.begin(), subpath.end());
                deeper.push_back(child.name);
                const auto inner = folder.openChild(child.name);
                return inner && findProof(reader, *inner, deeper, effortLeft);
            }
            EntryFiles entry(subfolder, child);
            Reading reading(m_context);
            if (reader.gather(entry))
                reading.run(reader, entry);
            return reading.evidence == Evidence::For;
        } catch (const Error&) {
            return false;
        }
    };
    const std::vector<FolderChild> children = subpath.empty() ? sample() : folder.list(sampleNames);
    return std::any_of(children.begin(), children.end(), proves);
}

bool OwnerCheck::isHomeOrSourceTree() {
    std::error_code ignored;
    const std::string home = fs::weakly_canonical(homeFolder(), ignored).string() + '/';
    return home.starts_with(m_folder.pathOf("")) ||
           std::any_of(homeAndTreeMarks.begin(), homeAndTreeMarks.end(),
                       [&](const char* mark) { return m_folder.statusOf(mark).has_value(); });
}

bool OwnerCheck::isMostlyOwnedBy(const Reader& reader) {
    std::size_t own = 0;
    std::size_t unrelated = 0;
    std::size_t sources = 0;
    for (const FolderChild& child : sample()) {
        const Role role = reader.roleOf(m_folder, {}, child);
        const auto isEntryOf = [&](const Reader* other) { return other->roleOf(m_folder, {}, child) == Role::Entry; };
        if (role == Role::Entry || role == Role::Subfolder) {
            ++own;
        } else if (role == Role::Unrelated && std::none_of(toolReaders().begin(), toolReaders().end(), isEntryOf)) {
            ++unrelated; // Not another tool's entry, since variables may send several tools to one folder.
            sources += isSourceFile(child) ? 1 : 0;
        }
    }
    return isNamed(reader) ? sources <= own : sources < own && unrelated <= own + toleratedUnrelated;
}

} // namespace kp::foreign
