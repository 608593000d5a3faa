#pragma once

#include "core/setup/guess/site_numbers.h"

namespace kp {

/// What the user has set, and so may differ from the site.
struct SiteChanges {
    std::vector<std::string> integers; ///< Among SiteNumbers::integers.
    bool isBlockChanged = false;
    bool mayGridUseBuffers = false; ///< No buffer may then depend on the grid.
};

/// Texts that come to the site's numbers and, unlike those, follow a change to a size or the block. Where no formula
/// explains a number, it stands as it is until something has changed, and is then replaced by one with room to spare.
class SiteFormulas {
public:
    /// The kernel must outlive it.
    SiteFormulas(const Kernel& kernel, SiteNumbers numbers, SiteChanges changes);

    const SiteNumbers& numbers() const { return m_numbers; }
    /// For each axis of the grid.
    const std::vector<std::string>& blockCounts() const { return m_blockCounts; }
    /// What goes between the brackets of `rand()`.
    std::string shapeOf(const ArgumentSlot& pointer) const;
    /// Nothing where the site states none. A pitch that equals a size is that size's name.
    std::optional<std::string> scalarFor(const std::string& path) const;
    std::string sharedBytesFor(std::uint64_t bytes) const;
    /// Whether the site's sizes make a buffer that it does not state larger than a guess may be.
    bool isOversized() const;

private:
    using Shape = std::vector<std::string>; ///< The slowest axis comes first.

    bool gives(const std::string& formula, std::uint64_t value) const { return m_numbers.valueOf(formula) == value; }
    std::optional<std::string> explainBlockCount(std::size_t axis, const std::string& usual, std::uint64_t count) const;
    std::string looseBlockCount(std::size_t axis, const std::string& usual, std::uint64_t count) const;
    Shape statedShape(const ArgumentSlot& pointer, std::uint64_t count) const;
    std::optional<Shape> productGiving(std::uint64_t count) const;
    std::optional<Shape> variationGiving(std::uint64_t count) const;
    Shape guessedShape(const ArgumentSlot& pointer) const;
    std::string grownWithSizes(std::uint64_t count) const;

    const Kernel& m_kernel;
    std::vector<ArgumentSlot> m_slots;
    SiteNumbers m_numbers;
    SiteChanges m_changes;
    std::vector<std::string> m_blockCounts;
    bool m_doesGridOutrunSizes = false;
};

} // namespace kp
