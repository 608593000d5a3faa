#pragma once

#include "core/base/folder.h"

#include <mutex>

namespace kp::foreign {

/// A folder that holds entries, in a cache. It may be the cache's top.
class EntryFolder {
public:
    EntryFolder(const Folder& cache, const Folder& folder) : m_cache(cache), m_folder(folder) {}

    const Folder& cache() const { return m_cache; }
    const Folder& folder() const { return m_folder; }
    /// In order. The folder is listed once, when this is first asked by any thread.
    std::span<const std::string> namesStartingWith(std::string_view prefix) const;

private:
    const Folder& m_cache;
    const Folder& m_folder;
    mutable std::mutex m_mutex;
    mutable std::optional<std::vector<std::string>> m_names;
};

struct EntryFile {
    const Folder* folder = nullptr;
    std::string name;
    NodeStatus status;
};

/// The files that were recognised as one entry's. Nothing else is ever read as part of it, or removed with it.
class EntryFiles {
public:
    /// Opens and lists the child, if it is a folder.
    EntryFiles(const EntryFolder& parent, const FolderChild& child);
    EntryFiles(const EntryFiles&) = delete;
    EntryFiles& operator=(const EntryFiles&) = delete;

    const EntryFolder& parent() const { return m_parent; }
    const std::string& name() const { return m_child.name; }
    /// Set for an entry that is a folder, unless that has gone.
    const std::optional<Folder>& ownFolder() const { return m_ownFolder; }
    /// All that its own folder holds, in the order of the names.
    const std::vector<FolderChild>& children() const { return m_children; }

    /// Takes a regular file of its own folder, or beside its main file. False if there is none.
    bool add(const std::string& name);
    /// Takes one from a folder at the cache's top. It is the same folder in every call.
    bool addFrom(const std::string& folder, const std::string& name);

    const std::vector<EntryFile>& files() const { return m_files; }
    const EntryFile* find(std::string_view name) const;
    /// The file that has the entry's name. Throws Error where there is none.
    const EntryFile& mainFile() const;

    /// A writer is at work on it, so it must not be removed now.
    void markBusy() { m_isBusy = true; }
    bool isBusy() const { return m_isBusy; }

    std::uint64_t bytes() const;
    std::int64_t modifiedAt() const;
    std::uint64_t stamp() const;

private:
    bool addIn(const Folder& folder, const std::string& name);

    const EntryFolder& m_parent;
    const FolderChild& m_child;
    std::optional<Folder> m_ownFolder;
    std::optional<Folder> m_otherFolder;
    std::vector<FolderChild> m_children;
    std::vector<EntryFile> m_files;
    bool m_isBusy = false;
};

} // namespace kp::foreign
