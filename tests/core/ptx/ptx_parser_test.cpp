#include "core/ptx/module.h"
#include "tests/core/compile/workbench.h"
#include "tests/support/checks.h"
#include "tests/support/mutation.h"
#include "tests/support/test_registry.h"

#include <bit>

namespace kp::test {
namespace {

using ptx::Operand;

std::string textOf(const std::vector<Operand>& operands, std::string_view separator = " ");

std::string textOf(const Operand& operand) {
    const auto number = static_cast<std::int64_t>(operand.bits);
    const std::string place = operand.name + (number == 0 ? "" : fmt::format("{:+}", number));
    switch (operand.kind) {
    case Operand::Kind::Name:
        return (operand.isNegated ? "!" : "") + place;
    case Operand::Kind::Integer:
        return std::to_string(number);
    case Operand::Kind::Single:
        return fmt::format("{}f", std::bit_cast<float>(static_cast<std::uint32_t>(operand.bits)));
    case Operand::Kind::Double:
        return fmt::format("{}d", std::bit_cast<double>(operand.bits));
    case Operand::Kind::Address:
        return fmt::format("[{}{}{}]", place, operand.parts.empty() ? "" : " ", textOf(operand.parts));
    case Operand::Kind::Vector:
        return '{' + textOf(operand.parts) + '}';
    case Operand::Kind::List:
        return '(' + textOf(operand.parts) + ')';
    case Operand::Kind::Pair:
        return textOf(operand.parts, "|");
    case Operand::Kind::Sink:
        break;
    }
    return "_";
}

std::string textOf(const std::vector<Operand>& operands, std::string_view separator) {
    std::vector<std::string> texts;
    texts.reserve(operands.size());
    for (const Operand& operand : operands)
        texts.push_back(textOf(operand));
    return join(texts, separator);
}

/// "name<range> bytes/alignment = initial bytes, offset:symbol+addend".
std::string textOf(const ptx::Variable& variable) {
    std::string text = fmt::format("{}{} {}/{}", variable.name,
                                   variable.rangeCount == 0 ? "" : fmt::format("<{}>", variable.rangeCount),
                                   variable.bytes, variable.alignment);
    if (!variable.initial.empty())
        text += fmt::format(" = {:02x}", fmt::join(variable.initial, ""));
    for (const ptx::Relocation& each : variable.relocations) {
        text += fmt::format(", {}:{}{}{:+}{}", each.offset, each.isGeneric ? "generic " : "", each.symbol, each.addend,
                            each.bytes == 1 ? fmt::format(" byte {}", each.firstByte) : "");
    }
    return text;
}

std::string textOf(const ptx::Statement& statement) {
    if (const auto* instruction = std::get_if<ptx::Instruction>(&statement)) {
        const std::string guard = instruction->guard ? '@' + textOf(*instruction->guard) + ' ' : "";
        return std::string(trim(guard + instruction->spelling() + ' ' + textOf(instruction->operands)));
    }
    if (const auto* variable = std::get_if<ptx::Variable>(&statement))
        return textOf(*variable);
    if (const auto* label = std::get_if<ptx::Label>(&statement))
        return label->name + ':';
    if (const auto* targets = std::get_if<ptx::BranchTargets>(&statement))
        return targets->name + ": " + join(targets->labels, " ");
    return std::holds_alternative<ptx::OpenScope>(statement) ? "{" : "}";
}

std::string textOf(const ptx::Function& function) {
    std::vector<std::string> texts;
    for (const ptx::Statement& statement : function.body)
        texts.push_back(textOf(statement));
    return join(texts, "; ");
}

std::string bodyOf(const std::string& statements) {
    return textOf(ptx::parse(".entry k {" + statements + "}").functions.at(0));
}

std::string valueOf(const std::string& expression) {
    return bodyOf("x " + expression + ";").substr(2);
}

std::string variableOf(const std::string& declaration) {
    return textOf(ptx::parse(declaration).variables.at(0));
}

template <typename Item>
const Item& named(const std::vector<Item>& items, std::string_view name) {
    return items.at(std::find_if(items.begin(), items.end(), [&](const Item& item) { return item.name == name; }) -
                    items.begin());
}

/// The lines of the function's first instruction with this opcode, from the innermost outwards.
std::string linesOf(const ptx::Module& module, std::string_view function, std::string_view opcode) {
    std::vector<std::uint32_t> lines;
    for (const ptx::Statement& statement : named(module.functions, function).body) {
        const auto* instruction = std::get_if<ptx::Instruction>(&statement);
        if (instruction == nullptr || instruction->opcode != opcode || !lines.empty())
            continue;
        for (std::optional index = instruction->location; index; index = module.locations.at(*index).inlinedAt)
            lines.push_back(module.locations.at(*index).line);
    }
    return fmt::format("{}", fmt::join(lines, " "));
}

std::string compiled(std::string source, bool isDebug) {
    Workbench bench(std::move(source));
    bench.request.options.isDebug = isDebug;
    const BuildResult result = bench.build();
    if (!result.build)
        throw badInput("{}", formatDiagnostic(result.diagnostics.at(0)));
    return result.build->ptx;
}

std::string tourSource() {
    return readFile(repositoryFile("tests/core/binary/language_tour.cu"), 1U << 20U);
}

/// What the header promises of any module that was accepted.
bool isSound(const ptx::Module& module) {
    bool holds = true;
    for (std::size_t index = 1; index < module.locations.size(); ++index)
        holds = holds && module.locations[index].inlinedAt.value_or(0) < index;
    for (const ptx::Variable& variable : module.variables) {
        holds = holds && variable.initial.size() <= variable.bytes && std::has_single_bit(variable.alignment);
        for (const ptx::Relocation& relocation : variable.relocations)
            holds = holds && relocation.offset + relocation.bytes <= variable.bytes;
    }
    for (const ptx::Function& function : module.functions) {
        int depth = 0;
        for (const ptx::Statement& statement : function.body) {
            depth += std::holds_alternative<ptx::OpenScope>(statement) ? 1 : 0;
            depth -= std::holds_alternative<ptx::CloseScope>(statement) ? 1 : 0;
            const auto* instruction = std::get_if<ptx::Instruction>(&statement);
            holds = holds && depth >= 0 && (instruction == nullptr || instruction->location < module.locations.size());
        }
        holds = holds && depth == 0;
    }
    return holds;
}

constexpr const char* directivesPtx = R"(.version 8.7
.target sm_90a, debug
.address_size 64
.weak .func (.param .b32 r) real(.reg .b32 a) .noreturn;
.func (.param .b32 r) other(.reg .b32 a);
.extern .global .u64 table[2];
.common .global .attribute(.managed) .u32 count;
.visible .global .u64 table[2] = {other, 0};
.visible .entry k(.param .u64 .ptr.global.align 16 p, .param .align 8 .b8 s[24])
.maxntid 128, 1, 1 .minnctapersm 2 .explicitcluster .pragma "a;b"; {
    .loc 1 10 1
    .loc 2 20 1, function_name $L__s0, inlined_at 1 10 1
    .loc 1 11 1
    .loc 2 20 1, function_name $L__s0+4, inlined_at 1 11 1
    .loc 2 30 1, function_name $L__s1, inlined_at 2 20 1
    /* two
       lines */ call other;
    .loc 2 40 1, function_name $L__s1, inlined_at 1 12 1
    exit;
}
.func (.param .b32 r) real(.reg .b32 a) {
    trap;
    .loc 2 50 1, function_name $L__s1, inlined_at 2 20 1
    ret;
}
.alias other, real;
.file 1 "/caf\303\251\\\t.cu", 1700000000, 123
.section .debug_str { $L__s0: .b8 95, 0 // }
}
.file 2 "/inc" "lib.h"
)";

} // namespace

class PtxParserTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void namesTypes() {
        QVERIFY((ptx::typeNamed("f16x2") == ptx::Type{ptx::TypeKind::Float, 32, 2}));
        QVERIFY((ptx::typeNamed("s8") == ptx::Type{ptx::TypeKind::Signed, 8}));
        QVERIFY(!ptx::typeNamed("u24") && !ptx::typeNamed(".u32") && !ptx::typeNamed(""));
    }

    void readsHandWrittenStatements() {
        QCOMPARE(bodyOf("{.reg.b32 a,%r<8>;.reg .v2 .f64 v;L:@!p bra L;}ret;"),
                 "{; a 4/4; %r<8> 4/4; v 16/16; L:; @!p bra L; }; ret");
        QCOMPARE(bodyOf("mov.u32%r1,%tid.x;mov.b64{a,_},b;setp.lt.and.s32 p|q,a,-1,!r;"),
                 "mov.u32 %r1 %tid.x; mov.b64 {a _} b; setp.lt.and.s32 p|q a -1 !r");
        QCOMPARE(bodyOf("ld.global.L2::128B .v2.f32 {a,b},[%rd1+-4]; st [name + 2*4],[1024],[a-8],table+8;"),
                 "ld.global.L2::128B.v2.f32 {a b} [%rd1-4]; st [name+8] [+1024] [a-8] table+8");
        QCOMPARE(bodyOf("tex.2d.v4.f32.f32 {a,b,c,d}|p,[t,{x,y}];"), "tex.2d.v4.f32.f32 {a b c d}|p [t {x y}]");
        QCOMPARE(bodyOf(".local .u32 a[4]; ld.local.u32 r, a[3]; mov.u64 p, a[1];"),
                 "a 16/4; ld.local.u32 r [a+12]; mov.u64 p a+4");
        QCOMPARE(bodyOf("P: .callprototype (.param .b32 _) _ (); T: .calltargets f, g; call (r),\n%rd1,\n(\n), P;"),
                 "call (r) %rd1 () P");
        QCOMPARE(bodyOf("T: .branchtargets A, N<2>; .pragma \"nounroll\"; brx.idx i, T;"), "T: A N0 N1; brx.idx i T");
    }

    void evaluatesConstants() {
        QCOMPARE(valueOf("0x1F, 017, 0b101, 42U, -7, 0, 0xFFFFFFFFFFFFFFFF, WARP_SZ"), "31 15 5 42 -7 0 -1 32");
        QCOMPARE(valueOf("1+2*3, (1+2)*3, 1<<4|1, 10-3-2, 7 % 4, ~0, !5, WARP_SZ-1"), "7 9 17 5 3 -1 0 31");
        QCOMPARE(valueOf("-8/2, -8>>1, -8U>>60, (.u64)-1>0, -1>0, 2>=2&&0?5:6"), "-4 -4 15 1 0 6");
        QCOMPARE(valueOf("(.s64)0x8000000000000000/-1, 1<<64"), "-9223372036854775808 0");
        QCOMPARE(valueOf("0f3FC00000, -0F3FC00000, 0d4004000000000000, 1.5e-1, .5, 1.0/4"),
                 "1.5f -1.5f 2.5d 0.15d 0.5d 0.25d");
    }

    void laysOutInitialValues() {
        QCOMPARE(variableOf(".const .s16 a[2][3] = {{1, -2}, {3}};"), "a 12/2 = 0100feff00000300");
        QCOMPARE(variableOf(".global .u8 a[][2] = {1, 2, 3};"), "a 4/1 = 010203");
        QCOMPARE(variableOf(".global .align 16 .v2 .f32 a = {1, 0.5};"), "a 8/16 = 0000803f0000003f");
        QCOMPARE(variableOf(".global .f64 a = 0f3F800000;"), "a 8/8 = 000000000000f03f");
        QCOMPARE(variableOf(".global .u64 a[] = {f, generic(b)+8};"), "a 16/8, 0:f+0, 8:generic b+8");
        QCOMPARE(variableOf(".global .u8 a[2] = {0xFF00(1000+546), 0xFF0000(b-1)};"), "a 2/1 = 06, 1:b-1 byte 2");
        QCOMPARE(variableOf(".extern .shared .align 16 .b8 a[];"), "a 0/16");
        QCOMPARE(variableOf(".global .samplerref s = {filter_mode = nearest};"), "s 8/8");
    }

    void readsDirectives() {
        const ptx::Module module = ptx::parse(directivesPtx);
        QCOMPARE(module.capability, 90);
        QCOMPARE(module.files.at(1), "/café\\\t.cu");
        QCOMPARE(module.files.at(2), "/inc/lib.h");
        QCOMPARE(module.variables.size(), 2U);
        QCOMPARE(textOf(module.variables[0]), "table 16/8 = " + std::string(32, '0') + ", 0:real+0");
        QCOMPARE(module.functions.size(), 2U);
        QVERIFY(module.functions[0].hasBody && !module.functions[0].isEntry && module.functions[0].results.size() == 1);

        const ptx::Function& kernel = named(module.functions, "k");
        QCOMPARE(textOf(kernel.parameters.at(0)) + ", " + textOf(kernel.parameters.at(1)), "p 8/8, s 24/8");
        QCOMPARE(textOf(kernel), "call real; exit");
        QCOMPARE(std::get<ptx::Instruction>(kernel.body[0]).ptxLine, 17U);
    }

    void followsInliningWithinOneFunction() {
        const ptx::Module module = ptx::parse(directivesPtx);
        QCOMPARE(linesOf(module, "k", "call"), "30 20 11");
        QCOMPARE(linesOf(module, "k", "exit"), "40 12");
        QCOMPARE(linesOf(module, "real", "trap"), "0");
        QCOMPARE(linesOf(module, "real", "ret"), "50 20");
    }

    void refusalsNameTheLineAndCause() {
        KP_REFUSES(bodyOf("\n\nadd a b;"), "PTX line 3: Expected ';', but found 'b'.");
        KP_REFUSES(ptx::parse("int main() {}"), "Expected a declaration, but found 'int'");
        KP_REFUSES(ptx::parse("\177ELF"), "the byte 0x7F");
        KP_REFUSES(ptx::parse(".entry k { ret;"), "but found the end of the text");
        KP_REFUSES(ptx::parse(".func f {} .func f {}"), "'f' is defined twice");
        KP_REFUSES(ptx::parse(".address_size 32"), "an address size of 64");
        KP_REFUSES(valueOf("1/0"), "divided by zero");
        KP_REFUSES(valueOf("18446744073709551616"), "a number of at most 64 bits");
        KP_REFUSES(variableOf(".global .align 3 .b8 a;"), "not a power of two");
        KP_REFUSES(variableOf(".global .b8 a[2] = {1, 2, 3};"), "too many initial values");
    }

    void boundsDepthAndSize() {
        for (const char opening : {'{', '(', '-'})
            KP_REFUSES(valueOf(std::string(100'000, opening)), "nested more than");
        KP_REFUSES(bodyOf(std::string(100'000, '{')), "nested more than");
        KP_REFUSES(bodyOf(".reg .b32 %r<4000000000>;"), "a register count of at most");
        KP_REFUSES(variableOf(".global .b64 a[1<<31][1<<31];"), "'a' is larger than");
        KP_REFUSES(variableOf(".global .b8 a[2][1<<32] = {{1}, {2}};"), "expands to more bytes");
        QCOMPARE(variableOf(".global .b8 a[1<<32] = {7};"), "a 4294967296/1 = 07");
    }

    void readsWhatNvrtcEmits() {
        for (const bool isDebug : {false, true}) {
            const ptx::Module module = ptx::parse(compiled(tourSource(), isDebug));
            QVERIFY(isSound(module));
            QCOMPARE(textOf(named(module.variables, "numbers")), "numbers 16/4 = 01000000feffffff03");
            KP_CONTAINS(textOf(named(module.variables, "node")), ", 8:generic numbers+8");
            KP_CONTAINS(textOf(named(module.variables, "tight")), ", 8:generic numbers+4 byte 7");
            KP_CONTAINS(textOf(named(module.variables, "operations")), ", 8:_Z9fibonaccii+0");
            QVERIFY(named(module.variables, "dynamicTile").isExternal);
            QVERIFY(!named(module.functions, "vprintf").hasBody && named(module.functions, "_Z5twicei").hasBody);
            KP_CONTAINS(textOf(named(module.functions, "tour")), "mov.b32 a 31; again:; shfl.sync.up.b32 b|p a 1 0 -1");
            if (!isDebug)
                QCOMPARE(linesOf(module, "tour", "brev"), "34 35 61");
        }
    }

    void readsLibraryCode() {
        const std::string source = "#include <cooperative_groups.h>\n#include <cub/block/block_reduce.cuh>\n"
                                   "#include <cuda_fp16.h>\n"
                                   "extern \"C\" __global__ void k(float* x, half* h) {\n"
                                   "  __shared__ cub::BlockReduce<float, 64>::TempStorage storage;\n"
                                   "  *x = cub::BlockReduce<float, 64>(storage).Sum(x[threadIdx.x]);\n"
                                   "  cooperative_groups::this_thread_block().sync();\n"
                                   "  *h = hexp(h[1]) / h[2]; }";
        const std::string lines = linesOf(ptx::parse(compiled(source, false)), "k", "shfl");
        QVERIFY2(lines.ends_with(" 6") && std::count(lines.begin(), lines.end(), ' ') > 2, lines.c_str());
        const ptx::Module debug = ptx::parse(compiled(source, true));
        QVERIFY(isSound(debug) && debug.functions.size() > 10);
    }

    void survivesMutations() {
        const std::array<std::string, 2> seeds{directivesPtx, compiled(tourSource(), false)};
        std::mt19937 random(3);
        int accepted = 0;
        constexpr int rounds = 6000;
        for (int round = 0; round < rounds; ++round) {
            const std::string text = mutatedPtx(seeds.at(round % 2), random);
            try {
                QVERIFY2(isSound(ptx::parse(text)), text.c_str());
                ++accepted;
            } catch (const Error& error) {
                KP_CONTAINS(error.what(), "PTX line ");
            }
        }
        QVERIFY(accepted > rounds / 50 && accepted < rounds / 2);
    }
};

KP_TEST(PtxParserTest)

} // namespace kp::test

#include "ptx_parser_test.moc"
