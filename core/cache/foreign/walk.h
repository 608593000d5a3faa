#pragma once

#include "core/cache/foreign/owner_check.h"
#include "core/cache/foreign/reader_pool.h"

namespace kp::foreign {

struct WalkListener {
    /// These two are called on the walk's own thread.
    std::function<void(std::vector<Finding>)> onFindings;
    std::function<void(std::string)> onNotice;
    decltype(BatchReader::recall) recall;
};

/// Goes through one root: along each tool's layout where that is found, and through the rest in search of more. It
/// lists folders and decides whose they are; the thread pool reads what they hold.
class Walk {
public:
    /// `otherRoots` are the real paths of roots that are yet to be walked. Walk keeps out of them, or where one is part
    /// of a cache, takes it from the set.
    Walk(WalkListener listener, std::set<std::string>& otherRoots, ReaderPool& pool, ChangeWatch& watch,
         std::stop_token stop);

    void run(const Folder& root, ToolSet named);

private:
    struct Position {
        ToolSet named;
        ToolSet mayPurge; ///< The tools whose cache, were it this folder, would count as the root.
        unsigned depth = 0;
    };

    struct Visit;

    template <typename Action>
    void orNotice(Action action);
    template <typename Action>
    void forEachChild(Visit& visit, const Folder& folder, Action action);
    void visitFolder(const Folder& folder, const Position& position);
    void visitChild(Visit& visit, const FolderChild& child);
    void visitNonEntry(Visit& visit, const FolderChild& child);
    void searchFolder(Visit& visit, const FolderChild& child);
    void visitSubfolder(Visit& visit, const CacheFacts& cache, const Folder& parent, std::vector<std::string> subpath);
    std::vector<std::string> watchOwnCache(const Folder& top);

    void offer(Visit& visit, const std::shared_ptr<const EntryFolder>& subfolder, Subpath subpath,
               EntryBatch::Offer offer);
    void submitBatch(Visit& visit);
    void collectDownTo(Visit& visit, std::size_t pendingBatches);
    void deliver(Visit& visit, Findings findings);

    WalkListener m_listener;
    std::set<std::string>& m_otherRoots;
    ReaderPool& m_pool;
    ChangeWatch& m_watch;
    BatchReader m_batchReader;
    std::size_t m_searchedNames = 0;
};

} // namespace kp::foreign
