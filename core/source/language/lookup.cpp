#include "core/source/language/lookup.h"

#include "core/source/language/builtins.h"

namespace kp::language {
namespace {

using Names = std::vector<const Name*>;

void append(Names& names, const std::vector<Name>& more) {
    std::transform(more.begin(), more.end(), std::back_inserter(names), [](const Name& each) { return &each; });
}

void appendBuiltins(Names& names, const std::string& scope) {
    for (const BuiltinSet& set : builtins()) {
        if (set.scope == scope)
            append(names, set.names);
    }
}

std::string typeOf(const std::string& name, const Names& among) {
    const auto found = std::find_if(among.begin(), among.end(), [&](const Name* each) { return each->text == name; });
    return found != among.end() ? (*found)->type : std::string();
}

} // namespace

Names Lookup::candidatesFor(const Reference& reference) const {
    if (!reference.isMember && reference.scope.empty())
        return unqualified();
    Names names;
    if (reference.isMember) {
        if (reference.owners.empty())
            return names;
        names = unqualified();
        appendBuiltins(names, groupsNamespace);
        for (const std::string& owner : reference.owners)
            names = membersOf(typeOf(owner, names));
    } else if (namesGroups(reference.scope)) {
        appendBuiltins(names, groupsNamespace);
    } else if (names = membersOf(reference.scope); names.empty()) {
        // The outline does not tell namespaces apart.
        for (const auto& file : m_files)
            append(names, file->names);
    }
    return names;
}

Names Lookup::meaningsOf(const Reference& reference) const {
    Names names = candidatesFor(reference);
    std::erase_if(names, [&](const Name* each) { return each->text != reference.name; });
    return names;
}

Names Lookup::unqualified() const {
    // The files know more of a function than the text before the cursor does, unless it is too new for them.
    Names names;
    append(names, m_context.locals);
    const auto functions =
        std::stable_partition(names.begin(), names.end(), [](const Name* each) { return !each->isFunction(); });
    const Names nearFunctions(functions, names.end());
    names.erase(functions, names.end());
    for (const auto& file : m_files)
        append(names, file->names);
    names.insert(names.end(), nearFunctions.begin(), nearFunctions.end());
    append(names, keywords());
    appendBuiltins(names, {});
    if (namesGroups({}))
        appendBuiltins(names, groupsNamespace);
    return names;
}

Names Lookup::membersOf(std::string type) const {
    constexpr int mostAliases = 4;
    Names members;
    for (int step = 0; step < mostAliases && !type.empty(); ++step) {
        for (const auto& file : m_files) {
            if (const auto found = file->members.find(type); found != file->members.end())
                append(members, found->second);
        }
        appendBuiltins(members, type);
        if (!members.empty())
            break;
        // It may be an alias, or whatever an `auto` took its value from.
        Names all = unqualified();
        appendBuiltins(all, groupsNamespace);
        type = typeOf(type, all);
    }
    return members;
}

bool Lookup::namesGroups(const std::string& scope) const {
    return scope == groupsNamespace || scope == "cg" ||
           std::any_of(m_files.begin(), m_files.end(),
                       [&](const auto& file) { return file->groupScopes.contains(scope); });
}

} // namespace kp::language
