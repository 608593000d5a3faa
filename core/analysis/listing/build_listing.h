#pragma once

#include "core/analysis/listing/listing_diff.h"
#include "core/compile/build.h"
#include "core/worker/environment.h"

#include <deque>

namespace kp {

/// A CUBIN's SASS with its source lines. The process remembers the last few, since nvdisasm takes half a second for
/// any. Throws Error as disassemble() does.
std::shared_ptr<const Listing> disassembleWithLines(const Environment& environment, ByteView cubin,
                                                    const std::stop_token& stop = {});

struct ListingRequest {
    std::shared_ptr<const Build> build;
    std::shared_ptr<const Build> baseline; ///< What to compare it with; may be null.
    std::string symbol;                    ///< The kernel to show; empty for the whole module.

    /// Builds are told apart by their ids.
    bool operator==(const ListingRequest& other) const;
};

struct ComparedListing {
    std::shared_ptr<const Listing> listing;
    std::shared_ptr<const Listing> former; ///< Null where there is nothing to compare with, and `diff` is then empty.
    ListingDiff diff;
};

/// Lists builds in one language, and remembers the last few, so that another kernel or the next comparison costs no
/// further run of nvdisasm. It blocks, and is for one thread.
class BuildLister {
public:
    BuildLister(Environment environment, AssemblyLanguage language)
        : m_environment(std::move(environment)), m_language(language) {}

    /// Throws Error where the SASS cannot be had, or once it is stopped.
    ComparedListing list(const ListingRequest& request, const std::stop_token& stop = {});

private:
    using Module = std::shared_ptr<const Listing>;

    Module read(const Build& build, const std::stop_token& stop) const;
    Module recall(const Build& build) const;
    void remember(const Build& build, const Module& module);

    Environment m_environment;
    AssemblyLanguage m_language;
    std::deque<std::pair<std::string, Module>> m_recent; ///< By build, the last used at the back.
};

bool hasCodeIn(const Build& build, AssemblyLanguage language);

/// For each line of `before`, its line in `after`, or where it is gone that of the nearest above it that is left.
std::vector<int> followLines(const Listing& before, const ListingDiff& diff);

} // namespace kp
