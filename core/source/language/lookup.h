#pragma once

#include "core/source/language/cursor_context.h"
#include "core/source/language/names.h"

#include <memory>

namespace kp::language {

using KnownFiles = std::vector<std::shared_ptr<const FileNames>>;

/// Finds what a name at the cursor can mean. Its answers point into it.
class Lookup {
public:
    /// `files` has the cursor's own first.
    Lookup(CursorContext context, KnownFiles files) : m_context(std::move(context)), m_files(std::move(files)) {}

    const CursorContext& context() const { return m_context; }

    /// All that could stand in the reference's place, whatever its name: the nearest in scope first.
    std::vector<const Name*> candidatesFor(const Reference& reference) const;
    /// Those of them that have its name.
    std::vector<const Name*> meaningsOf(const Reference& reference) const;

private:
    using Names = std::vector<const Name*>;

    Names unqualified() const;
    Names membersOf(std::string type) const;
    bool namesGroups(const std::string& scope) const;

    CursorContext m_context;
    KnownFiles m_files;
};

} // namespace kp::language
