#pragma once

#include "core/analysis/listing/listing.h"

#include <map>
#include <stop_token>

namespace kp {

enum class LineChange : std::uint8_t { None, Added, Changed };

/// How one listing differs from an earlier one. Other numbers for registers, labels or source lines are no change,
/// but an operand that now comes from another instruction is.
struct ListingDiff {
    static constexpr int noLine = -1;

    std::vector<LineChange> changes; ///< For each line of the later listing.
    std::vector<int> formerLines;    ///< For each of those, where it stood in the earlier one, or noLine.
    /// The lines of the earlier listing that are gone, by the line of the later one that they would stand before.
    std::map<int, std::vector<int>> removals;

    // These count instructions alone.
    std::size_t added = 0;
    std::size_t removed = 0;
    std::size_t changed = 0;

    bool isEmpty() const;
    /// "+4 −2 instructions, 1 changed", or "No change".
    std::string summary() const;
};

/// Throws Error once it is stopped.
ListingDiff diffListings(const Listing& before, const Listing& after, const std::stop_token& stop = {});

/// What this function or variable of `after` was called in `before`, even if its parameters have changed or it alone
/// was renamed. Empty for one that is new.
std::string formerSymbol(const Listing& before, const Listing& after, std::string_view symbol);

} // namespace kp
