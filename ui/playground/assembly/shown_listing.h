#pragma once

#include "core/analysis/listing/build_listing.h"
#include "core/analysis/listing/source_links.h"

#include <QString>

namespace kp::ui {

/// All that a view needs of a listing, worked out off the window's thread.
struct ShownListing {
    /// Whole lines, few enough for Scintilla to take without a stall.
    struct Slice {
        std::string text;
        std::string styles;
    };

    /// `replaced` is what the view shows now, and may be null. Throws Error once it is stopped.
    ShownListing(ListingRequest wanted, ComparedListing compared, const ShownListing* replaced,
                 const std::stop_token& stop = {});

    int lineCount() const { return static_cast<int>(listing->lines.size()); }
    std::uint32_t frameAt(int line) const;
    LineChange changeAt(int line) const;
    /// Where a line of the replaced listing is in this one.
    int follow(int replacedLine) const;
    /// Where the line comes from, what it was, and what was removed beside it; as plain text.
    QString notesOn(int line) const;

    ListingRequest request;
    std::shared_ptr<const Listing> listing;
    std::shared_ptr<const Listing> former; ///< Null where there is nothing to compare with.
    ListingDiff diff;
    SourceLinks links;
    std::vector<Slice> slices;
    std::vector<int> changeStarts; ///< The first line of each run of changes.
    std::vector<int> movedLines;
    std::size_t instructionCount = 0;
};

} // namespace kp::ui
