#include "core/source/scan/selection.h"

#include "core/source/scan/standard_names.h"

namespace kp::scan {
namespace {

class Selector {
public:
    Selector(const Code& code, const Declarations& declarations, const Demotions& demotions)
        : m_code(code), m_declarations(declarations), m_demotions(demotions), m_verdicts(declarations.all().size()),
          m_isWanted(m_verdicts.size()) {
        m_reached.reserve(4 * m_verdicts.size());
        for (std::size_t index = 0; index < m_verdicts.size(); ++index) {
            const Declaration& declaration = declarations[index];
            if (declaration.isFunction() &&
                (!declaration.body.empty() || declaration.space > Space::Host || declaration.isTemplate ||
                 code.text(declaration.parameters.end + 1) == "->"))
                m_functions.insert(declaration.name());
            if (isOutsideItsClass(declaration))
                m_outsideMembers[declaration.qualifier].push_back(index);
            else if (!declaration.parent && declaration.name() == "operator")
                noteOperands(index);
        }
    }

    std::vector<Verdict> select(Lexemes outsideNames) {
        for (const Lexeme& name : outsideNames)
            reach(name.text);
        wantEach([](const Declaration& each) { return each.isKernel(); });

        m_isNeeding = false;
        for (const std::string_view name : m_shadowedNames)
            reach(name);
        wantEach([&](const Declaration& each) { return isDeviceCode(each) || isForEveryKernel(each); });
        wantEach([&](const Declaration& each) {
            return each.kind == DeclarationKind::Assertion && concernsDeviceCode(each);
        });
        for (std::size_t index = 0; index < m_verdicts.size(); ++index) {
            if (isKept(index) && isUncalledVirtual(m_declarations[index]))
                m_verdicts[index].treatment = Treatment::Stubbed;
        }
        return std::move(m_verdicts);
    }

private:
    bool isKept(std::size_t index) const { return m_verdicts[index].treatment != Treatment::Removed; }
    bool isAnyKept(std::span<const std::size_t> indices) const {
        constexpr std::size_t mostTried = 64;
        indices = indices.first(std::min(indices.size(), mostTried));
        return std::any_of(indices.begin(), indices.end(), [this](std::size_t each) { return isKept(each); });
    }

    bool isUncalledVirtual(const Declaration& member) const {
        const Range head{member.range.begin, member.body.empty() ? member.range.end : member.body.begin};
        return member.isFunction() && member.parent && member.space <= Space::Host && member.name() != "operator" &&
               !m_reached.contains(member.name()) && !m_code.has({member.parameters.end, head.end}, "=") &&
               (m_code.has(head, "virtual") || m_code.has(head, "override"));
    }

    bool isOutsideItsClass(const Declaration& declaration) const {
        return !declaration.qualifier.empty() && !m_declarations.isNamespace(declaration.qualifier) &&
               !m_declarations.named(declaration.qualifier).empty();
    }

    /// An operator has no name by which to be reached, so it follows the types of its operands.
    void noteOperands(std::size_t index) {
        for (const Lexeme& word : m_code.lexemesOf(m_declarations[index].parameters)) {
            if (word.isName() && !isAmong(word.text, {"const", "int", "float", "double", "unsigned"}))
                m_operators[word.text].push_back(index);
        }
    }

    /// What no kernel uses is compiled too, for its mistakes, unless it serves a host library.
    bool isDeviceCode(const Declaration& declaration) const {
        if (declaration.space == Space::Device)
            return declaration.parent ? !findNameForNvcc(m_code, declaration.range)
                                      : !findHostCode(m_code, declaration.range);
        // A misspelt __global__ must not make a kernel vanish.
        if (!declaration.isFunction() || declaration.space != Space::Unmarked)
            return false;
        const Range body = declaration.body;
        return (m_code.has(body, "threadIdx") || m_code.has(body, "blockIdx")) && !m_code.has(body, "__device__") &&
               !findHostCode(m_code, declaration.range);
    }

    bool isForEveryKernel(const Declaration& declaration) const {
        const std::string_view name = m_code.text(declaration.nameAt);
        if (declaration.kind == DeclarationKind::Unknown) // Most likely a mistake, which must not pass for host code.
            return !declaration.parent && !findHostCode(m_code, declaration.range);
        if (declaration.kind != DeclarationKind::UsingNamespace)
            return false;
        return isAmong(name, {"std", "cuda", "cooperative_groups", "nvcuda", "wmma", "cub"}) ||
               (name == "thrust" && m_reached.contains("thrust")) || m_declarations.isNamespace(name) ||
               !m_declarations.named(name).empty();
    }

    bool concernsDeviceCode(const Declaration& assertion) const {
        const Lexemes words = m_code.lexemesOf(assertion.range);
        return !assertion.parent && !findHostCode(m_code, assertion.range) &&
               std::all_of(words.begin(), words.end(), [this](const Lexeme& word) {
                   const auto declared = m_declarations.named(word.text);
                   return declared.empty() || isAnyKept(declared);
               });
    }

    template <typename Predicate>
    void wantEach(Predicate isRoot) {
        for (std::size_t index = 0; index < m_verdicts.size(); ++index) {
            if (!isRoot(m_declarations[index]))
                continue;
            for (std::optional each = index; each; each = m_declarations[*each].parent)
                want(*each);
        }
        while (!m_pending.empty()) {
            const std::size_t index = m_pending.back();
            m_pending.pop_back();
            consider(index);
        }
    }

    void want(std::size_t index) {
        m_isWanted[index] = true;
        m_pending.push_back(index);
    }

    void reach(std::string_view name) {
        if (name == "operator" || name == "main" || !m_reached.insert(name).second)
            return;
        for (const std::size_t index : m_declarations.named(name))
            want(index);
        if (const auto operators = m_operators.find(name); operators != m_operators.end()) {
            for (const std::size_t index : operators->second)
                want(index);
        }
    }

    Treatment treatmentOfFunction(const Declaration& function) const {
        if (function.space > Space::Host)
            return Treatment::Kept;
        // `int count(N);` looks like a function too.
        if (!function.parent && !function.isConstant && !m_functions.contains(function.name()))
            return Treatment::Removed;
        if (findHostCode(m_code, {function.range.begin, function.parameters.end}))
            return Treatment::Removed;
        const bool isHostOnly = function.space == Space::Host || m_code.has(function.body, "<<<") ||
                                ((function.isImplied || !m_isNeeding) && findHostCode(m_code, function.body));
        return isHostOnly ? Treatment::DeclaredOnly : Treatment::Kept;
    }

    /// A class with a base or a field that NVRTC cannot have, as a functor for Thrust has.
    bool isBuiltOnHostLibrary(std::size_t index) const {
        const Declaration& type = m_declarations[index];
        const auto members = m_declarations.all().subspan(index + 1, type.end - index - 1);
        return type.kind == DeclarationKind::Type &&
               (findNameForNvcc(m_code, {type.range.begin, type.body.begin}) ||
                std::any_of(members.begin(), members.end(), [this](const Declaration& each) {
                    return each.kind == DeclarationKind::Variable && findNameForNvcc(m_code, each.range);
                }));
    }

    Treatment treatmentOf(std::size_t index) const {
        const Declaration& declaration = m_declarations[index];
        Treatment treatment = declaration.isFunction() ? treatmentOfFunction(declaration) : Treatment::Kept;
        const bool isOptional =
            declaration.kind == DeclarationKind::Alias && (!m_isNeeding || !m_reached.contains(declaration.name()));
        if (isHostState(declaration) || (!m_isNeeding && isBuiltOnHostLibrary(index)) ||
            (isOptional && findHostCode(m_code, declaration.range)))
            treatment = Treatment::Removed;
        if (const auto demotion = m_demotions.find(index); demotion != m_demotions.end())
            treatment = std::min(treatment, demotion->second);
        const bool isDeclaredElsewhere =
            !declaration.qualifier.empty() || (declaration.isInstance && declaration.body.empty());
        return treatment == Treatment::DeclaredOnly && isDeclaredElsewhere ? Treatment::Removed : treatment;
    }

    void consider(std::size_t index) {
        const Declaration& declaration = m_declarations[index];
        if (isKept(index) || (declaration.parent && !isKept(*declaration.parent)))
            return;
        if (isOutsideItsClass(declaration) && declaration.space <= Space::Host &&
            !isAnyKept(m_declarations.named(declaration.qualifier)))
            return;
        m_verdicts[index] = {treatmentOf(index), m_isNeeding};
        if (!isKept(index))
            return;
        const bool hasMembers = declaration.end > index + 1;
        const bool isWhole = m_verdicts[index].treatment == Treatment::Kept && !hasMembers;
        reachFrom({declaration.range.begin,
                   isWhole || declaration.body.empty() ? declaration.range.end : declaration.body.begin},
                  declaration);
        if (declaration.kind == DeclarationKind::Type)
            considerMembersOf(index);
    }

    void considerMembersOf(std::size_t type) {
        const auto follow = [this](std::size_t index) {
            const Declaration& member = m_declarations[index];
            if (m_isWanted[index] || !member.isFunction() || member.isImplied)
                want(index);
        };
        for (std::size_t index = type + 1; index < m_declarations[type].end; index = m_declarations[index].end)
            follow(index);
        if (const auto outside = m_outsideMembers.extract(m_declarations[type].name()))
            std::for_each(outside.mapped().begin(), outside.mapped().end(), follow);
    }

    /// `float sum = 0` or `const float* x)`, as far as the neighbours tell.
    bool declaresLocal(Index at) const {
        if (!isAmong(m_code.text(at + 1), {"=", ",", ";", ")", "[", ":", ">"}))
            return false;
        Index type = at - 1;
        for (int steps = 0; steps < 4 && isAmong(m_code.text(type), {"*", "&", "__restrict__"}); ++steps)
            --type;
        const std::string_view word = m_code.text(type);
        if (type == at - 1)
            return m_code.isName(type) &&
                   !isAmong(word, {"return", "case", "else", "new", "struct", "const", "typename"});
        return isAmong(word, {"float", "double", "int", "char", "void", "const", "half", "unsigned", "auto", "T"});
    }

    void reachFrom(Range range, const Declaration& user) {
        std::unordered_set<std::string_view> locals;
        for (Index at = range.begin; at < range.end; ++at) {
            const std::string_view name = m_code.text(at);
            if (!m_code.isName(at) || m_reached.contains(name) || (user.parent && user.isImplied && at == user.nameAt))
                continue;
            const bool isCalled = m_code.text(at + 1) == "(" || m_code.text(at - 1) == "::";
            if (user.isFunction() && !m_declarations.named(name).empty() && declaresLocal(at))
                locals.insert(name);
            const bool isField = m_code.isMember(at) && m_code.text(at + 1) != "<";
            if (isCalled || (!isField && !locals.contains(name)))
                reach(name);
            else if (!isField)
                noteShadowed(name);
        }
    }

    /// The local's scope may be smaller than the function, and a constant of that name be meant outside it.
    void noteShadowed(std::string_view name) {
        if (m_declarations[m_declarations.named(name).front()].isFunction())
            return;
        if (m_isNeeding)
            m_shadowedNames.push_back(name);
        else
            reach(name);
    }

    const Code& m_code;
    const Declarations& m_declarations;
    const Demotions& m_demotions;
    std::vector<Verdict> m_verdicts;
    std::vector<bool> m_isWanted; ///< But perhaps waiting for its class.
    std::vector<std::size_t> m_pending;
    std::unordered_set<std::string_view> m_reached;
    std::vector<std::string_view> m_shadowedNames;
    std::unordered_set<std::string_view> m_functions; ///< Those that are certainly functions.
    std::unordered_map<std::string_view, std::vector<std::size_t>> m_outsideMembers;
    std::unordered_map<std::string_view, std::vector<std::size_t>> m_operators;
    bool m_isNeeding = true; ///< While following what kernels reach.
};

} // namespace

bool isHostState(const Declaration& declaration) {
    return declaration.kind == DeclarationKind::Variable && declaration.space <= Space::Host &&
           !declaration.isConstant && (!declaration.parent || declaration.isStatic);
}

std::vector<Verdict> selectDeviceCode(const Code& code, const Declarations& declarations, Lexemes outsideNames,
                                      const Demotions& demotions) {
    return Selector(code, declarations, demotions).select(outsideNames);
}

} // namespace kp::scan
