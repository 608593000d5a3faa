#include "core/base/text.h"
#include "core/sim/checks/checks.h"

namespace kp::sim {

std::vector<Finding> findDoubleArithmetic(const Program& program) {
    struct Signs {
        bool widens = false;
        bool usesLiteral = false;
        bool narrows = false;
        bool hasOwnDoubles = false;
    };
    std::map<Site, Signs> lines;
    for (const Instruction& step : program.code) {
        const std::string& opcode = program.opcodes[step.opcode];
        if (!step.hasOwnLine || !contains(opcode, ".f64"))
            continue;
        Signs& signs = lines[step.site];
        const std::string_view name = std::string_view(opcode).substr(0, opcode.find('.'));
        signs.widens = signs.widens || opcode.ends_with(".f64.f32");
        signs.narrows = signs.narrows || opcode.ends_with(".f32.f64") || name == "setp";
        signs.hasOwnDoubles = signs.hasOwnDoubles || isAmong(name, {"ld", "st", "atom", "red"});
        signs.usesLiteral =
            signs.usesLiteral || (isAmong(name, {"add", "sub", "mul", "fma", "div", "setp"}) &&
                                  std::ranges::count(step.operands, Bank::Constants, &Operand::bank) > 0);
    }
    std::vector<Finding> hints;
    for (const auto& [site, signs] : lines) {
        if (signs.widens && signs.usesLiteral && signs.narrows && !signs.hasOwnDoubles)
            hints.push_back({FindingKind::DoubleArithmetic,
                             "A literal such as 0.3 is a double, so this line turns its floats into doubles and back. "
                             "That is up to 64 times slower on most GPUs. Write 0.3f, unless you need the precision.",
                             program.sites[site].file, program.sites[site].line});
    }
    return hints;
}

} // namespace kp::sim
