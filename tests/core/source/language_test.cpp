#include "core/source/language/lookup.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

namespace kp::test {
namespace {

/// The signatures of what is in scope at the end, the nearest first.
std::string localsAfter(const std::string& text) {
    std::vector<std::string> signatures;
    for (const language::Name& name : language::contextAfter(text).locals)
        signatures.push_back(name.signature);
    return join(signatures, "; ");
}

std::string candidatesAfter(const std::string& text) {
    const language::Lookup lookup(language::contextAfter(text, "k.cu"),
                                  {std::make_shared<language::FileNames>(language::namesIn(text, "k.cu"))});
    std::vector<std::string> names;
    for (const language::Name* name : lookup.candidatesFor(lookup.context().word))
        names.push_back(name->text);
    return join(names, " ");
}

} // namespace

class LanguageTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void knowsWhatIsInScope() {
        QCOMPARE(localsAfter("template <class T, int N> __global__ void k(const T* __restrict__ in, Ball* b) { "),
                 "Ball* b; const T* __restrict__ in; void k(const T* __restrict__ in, Ball* b); int N; class T");
        QCOMPARE(localsAfter("{ __shared__ float a[4][4], *p = 0; dim3 g(n, m); { int gone; } f(x); x += g(y); "),
                 "dim3 g; __shared__ float *p; __shared__ float a[4][4]");
        QCOMPARE(localsAfter("{ for (int i = 0; i < n; ++i) {} for (int j = 0, k = 1; j < n; ++j) out[j] = f("),
                 "int k; int j");
        QCOMPARE(localsAfter("{ for (Ball& b : balls) { if (a && ok(b)) { switch (c * d) { case 1: int e; "),
                 "int e; Ball& b");
        QCOMPARE(localsAfter("{ for (int i = 0; i < "), "int i");
        QCOMPARE(localsAfter("{ each(a * b, [&](Ball* ball) { "), "Ball* ball");
        QCOMPARE(localsAfter("int gone; } void f(int a); int kept; "), "int kept; void f(int a)");
    }

    void tellsANewNameFromAUse() {
        for (const char* text :
             {"const float* ", "{ int a = 1, ", "void f(Ball* ", "{ for (int ", "struct ", "#define "})
            QVERIFY2(language::contextAfter(text).isNewName, text);
        for (const char* text : {"{ return ", "{ x = a * ", "{ f(a * ", "{ if (a && ", "__global__ vo",
                                 "{ int a = ", "using cg::", "{ else ", "{ const "})
            QVERIFY2(!language::contextAfter(text).isNewName, text);
        QVERIFY(!language::contextAfter("__device__ float f(int a, ").call);
        QCOMPARE(language::contextAfter("{ float y = f(g(1, 2), ").call.value().argument, 1);
        QCOMPARE(language::contextAfter("__global__ void __launch_bounds__(").call.value().callee.name,
                 "__launch_bounds__");
    }

    void followsTypesToTheirMembers() {
        QCOMPARE(candidatesAfter("struct B { float r; float2 c; }; void f(B* b) { b[0]."), "r c");
        QCOMPARE(candidatesAfter("struct B { float2 c; }; B make(); void f() { auto b = make(); b.c."), "x y");
        QCOMPARE(candidatesAfter("typedef struct { int n; } A; using C = A; void f(void* p) { "
                                 "auto* c = static_cast<C*>(p); c->"),
                 "n");
        QCOMPARE(candidatesAfter("void f() { struct Local { int a, b; }; Local l; l."), "a b");
        KP_CONTAINS(candidatesAfter("namespace g = cooperative_groups; void f() { auto b = g::this_thread_block(); b."),
                    "thread_rank");
    }

    void listsEachValueOfAnEnumOnce() {
        std::vector<std::string> listed;
        const auto file = language::namesIn("enum Mode { Fast, Exact };\nstruct S { enum { Inner }; };", "k.cu");
        for (const language::Name& name : file.names)
            listed.push_back(name.text);
        QCOMPARE(join(listed, " "), "Mode Fast Exact S Inner");
    }

    void splitsASignature() {
        const language::Name name{.text = "f",
                                  .signature = "int f(pair<int, int> a, int b = 1 << 2, void (*c)(int, int))"};
        QVERIFY((name.parameters() ==
                 std::vector<std::string_view>{"pair<int, int> a", "int b = 1 << 2", "void (*c)(int, int)"}));
    }
};

KP_TEST(LanguageTest)

} // namespace kp::test

#include "language_test.moc"
