#include "core/project/source_tree.h"
#include "core/base/text.h"

namespace kp {

bool liesIn(const fs::path& folder, const fs::path& path) {
    const fs::path relative = path.lexically_normal().lexically_relative(folder);
    return !relative.empty() && *relative.begin() != "..";
}

bool isHeaderName(const fs::path& file) {
    return isAmong(toLower(file.extension().native()),
                   {".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl", ".inc", ".ipp", ".tpp"});
}

SourceTree::SourceTree(std::span<const fs::path> paths, fs::path folder)
    : m_root(paths.front().lexically_normal().parent_path()), m_folder(std::move(folder)) {
    for (const fs::path& path : paths) {
        while (m_root.has_relative_path() && !liesIn(m_root, path))
            m_root = m_root.parent_path();
    }
}

fs::path SourceTree::moved(const fs::path& path) const {
    return liesIn(m_root, path) ? absolutePath(m_folder / path.lexically_normal().lexically_relative(m_root)) : path;
}

} // namespace kp
