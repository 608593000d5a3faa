#include "core/base/text.h"
#include "core/ptx/constant.h"
#include "core/ptx/instruction.h"
#include "core/ptx/line_info.h"
#include "core/ptx/variables.h"

#include <charconv>

namespace kp::ptx {
namespace {

bool isDefined(const Function& function) {
    return function.hasBody;
}

bool isDefined(const Variable& variable) {
    return !variable.isExternal;
}

class Parser {
public:
    explicit Parser(std::string_view text) : m_reader(text) {}

    Module takeModule() {
        while (!m_reader.peek().empty()) {
            if (!takeModuleDirective() && !takeFreeDirective())
                takeDeclaration(nullptr);
        }
        if (!m_aliases.empty())
            removeAliases();
        m_module.files = std::move(m_lines.files);
        m_module.debugUnits.push_back(std::move(m_debugSections));
        m_module.locations = std::move(m_lines.locations);
        return std::move(m_module);
    }

private:
    using Indices = std::unordered_map<std::string, std::size_t>;
    using Body = std::vector<Statement>;

    bool takeModuleDirective() {
        if (m_reader.accept(".version")) {
            takeLiteral(m_reader);
        } else if (m_reader.accept(".target")) {
            takeTarget();
        } else if (m_reader.accept(".address_size")) {
            if (!m_reader.accept("64"))
                throw m_reader.unexpected("an address size of 64");
        } else if (m_reader.accept(".section")) {
            takeSection();
        } else if (m_reader.accept(".alias")) {
            const std::string alias(m_reader.takeName());
            m_reader.expect(",");
            m_aliases[alias] = m_reader.takeName();
            m_reader.expect(";");
        } else {
            return false;
        }
        return true;
    }

    /// Those that may stand inside a function or outside.
    bool takeFreeDirective() {
        if (!m_reader.accept(".pragma"))
            return m_lines.take(m_reader) || m_reader.accept(";");
        m_reader.skipThrough(";");
        return true;
    }

    void takeSection() {
        const std::string name(m_reader.peek());
        m_reader.skipThrough("{");
        const char* const start = m_reader.peek().data();
        while (!m_reader.peek().empty() && m_reader.peek() != "}")
            m_reader.take();
        const char* const end = m_reader.peek().data();
        m_reader.expect("}");
        m_debugSections[name].append(start, end).push_back('\n');
    }

    void takeTarget() {
        do {
            const std::string_view name = m_reader.takeName();
            if (name.starts_with("sm_") || name.starts_with("compute_"))
                std::from_chars(name.data() + name.find('_') + 1, name.data() + name.size(), m_module.capability);
        } while (m_reader.accept(","));
    }

    /// Of variables or a function. `body` is null outside a function.
    void takeDeclaration(Body* body) {
        bool isExternal = false;
        bool isVisible = false;
        for (;;) {
            if (m_reader.accept(".extern"))
                isExternal = true;
            else if (m_reader.accept(".visible") || m_reader.accept(".weak") || m_reader.accept(".common"))
                isVisible = true;
            else
                break;
        }
        if (m_reader.peek() == ".func" || m_reader.peek() == ".entry") {
            Function function = takeFunction(body == nullptr);
            function.isVisible = isVisible;
            declare(std::move(function), m_module.functions, m_functionIndices);
            return;
        }
        if (!startsVariable(m_reader.peek()))
            throw m_reader.unexpected(body != nullptr ? "a statement" : "a declaration");
        for (Variable& variable : takeVariables(m_reader, isExternal)) {
            variable.isVisible = isVisible;
            if (body != nullptr)
                body->emplace_back(std::move(variable));
            else
                declare(std::move(variable), m_module.variables, m_variableIndices);
        }
    }

    template <typename Item>
    void declare(Item item, std::vector<Item>& items, Indices& indices) {
        const auto [entry, isNew] = indices.try_emplace(item.name, items.size());
        if (isNew)
            items.push_back(std::move(item));
        else if (isDefined(item) && isDefined(items[entry->second]))
            throw m_reader.problem(fmt::format("{} is defined twice.", quote(item.name)));
        else if (isDefined(item))
            items[entry->second] = std::move(item);
    }

    Function takeFunction(bool mayHaveBody) {
        m_reader.countItem();
        Function function{.isEntry = m_reader.take() == ".entry"};
        skipAttribute(m_reader);
        function.results = takeParameters(m_reader);
        function.name = m_reader.takeName();
        function.parameters = takeParameters(m_reader);
        skipTuningDirectives();
        if (!mayHaveBody || m_reader.peek() != "{") {
            m_reader.expect(";");
            return function;
        }
        function.hasBody = true;
        m_lines.startFunction();
        takeBlock(function.body);
        return function;
    }

    /// ".maxntid 256, 1, 1", ".noreturn" and the like.
    void skipTuningDirectives() {
        while (isDirective(m_reader.peek())) {
            if (takeFreeDirective())
                continue;
            m_reader.take();
            if (!isNumber(m_reader.peek()))
                continue;
            do
                takeLiteral(m_reader);
            while (m_reader.accept(","));
        }
    }

    void takeBlock(Body& body) {
        const Reader::Nesting nesting(m_reader);
        m_reader.expect("{");
        while (!m_reader.accept("}")) {
            if (m_reader.peek().empty())
                throw m_reader.unexpected("'}'");
            if (!takeFreeDirective())
                takeStatement(body);
        }
    }

    void takeStatement(Body& body) {
        m_reader.countItem();
        if (m_reader.peek() == "{") {
            body.emplace_back(OpenScope{});
            takeBlock(body);
            body.emplace_back(CloseScope{});
        } else if (isDirective(m_reader.peek())) {
            takeDeclaration(&body);
        } else if (isName(m_reader.peek()) && m_reader.peekSecond() == ":") {
            takeLabelled(body);
        } else {
            Instruction instruction = takeInstruction(m_reader);
            instruction.location = m_lines.current;
            body.emplace_back(std::move(instruction));
        }
    }

    void takeLabelled(Body& body) {
        std::string name(m_reader.take());
        m_reader.expect(":");
        if (m_reader.accept(".callprototype") || m_reader.accept(".calltargets"))
            m_reader.skipThrough(";");
        else if (m_reader.accept(".branchtargets"))
            body.emplace_back(BranchTargets{std::move(name), takeBranchTargets()});
        else
            body.emplace_back(Label{std::move(name)});
    }

    /// `N<3>` stands for N0, N1, N2.
    std::vector<std::string> takeBranchTargets() {
        std::vector<std::string> labels;
        do {
            const std::string_view name = m_reader.takeName();
            const bool isRange = m_reader.accept("<");
            const std::uint32_t count = isRange ? takeCount(m_reader, "a label count", UINT16_MAX) : 1;
            for (std::uint32_t index = 0; index < count; ++index) {
                m_reader.countItem();
                m_reader.countBytes(name.size());
                labels.push_back(isRange ? fmt::format("{}{}", name, index) : std::string(name));
            }
            if (isRange)
                m_reader.expect(">");
        } while (m_reader.accept(","));
        m_reader.expect(";");
        return labels;
    }

    void followAlias(std::string& name) {
        if (const auto found = m_aliases.find(name); found != m_aliases.end()) {
            m_reader.countBytes(found->second.size());
            name = found->second;
        }
    }

    void followAliases(Variable& variable) {
        for (Relocation& relocation : variable.relocations)
            followAlias(relocation.symbol);
    }

    /// Makes every use of a function's second name a use of the function.
    void removeAliases() {
        std::erase_if(m_module.functions,
                      [&](const Function& function) { return !function.hasBody && m_aliases.contains(function.name); });
        for (Variable& variable : m_module.variables)
            followAliases(variable);
        for (Function& function : m_module.functions) {
            for (Statement& statement : function.body) {
                if (auto* variable = std::get_if<Variable>(&statement)) {
                    followAliases(*variable);
                } else if (auto* instruction = std::get_if<Instruction>(&statement)) {
                    for (Operand& operand : instruction->operands)
                        followAlias(operand.name);
                }
            }
        }
    }

    Reader m_reader;
    Module m_module;
    Indices m_functionIndices;
    Indices m_variableIndices;
    std::map<std::string, std::string> m_aliases;
    LineInfo m_lines;
    DebugSections m_debugSections;
};

} // namespace

Module parse(std::string_view text) {
    return Parser(text).takeModule();
}

} // namespace kp::ptx
