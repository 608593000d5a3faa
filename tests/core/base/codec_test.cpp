#include "core/base/codec.h"
#include "core/cache/entry.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <nlohmann/json.hpp>

#include <random>

namespace kp::test {
namespace {

EntryHead fullHead() {
    return {{{"define", "N=1"}, {"option", std::string(70'000, 'x')}},
            {{"/a.h", "0f"}, {"/absent.h", ""}},
            {{"/k.cu", "1e"}, "sm_90", {"one", "two"}, 12.3, -5, 255, UINT64_MAX}};
}

/// Another implementation of CBOR, which also wrote the first release's files.
nlohmann::json asTree(const EntryHead& head) {
    return nlohmann::json::from_cbor(encode(head));
}

EntryHead fromTree(const nlohmann::json& tree) {
    return decode<EntryHead>(nlohmann::json::to_cbor(tree));
}

} // namespace

class CodecTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void agreesWithAnotherImplementation() {
        EntryHead head = fullHead();
        QCOMPARE(asTree(head)["summary"]["createdAt"].get<int>(), -5);
        QCOMPARE(asTree(head)["dependencies"][0][1].get<std::string>(), "0f");
        // The other writes these in eight, four and two bytes.
        for (const double milliseconds : {12.3, 25.5, std::numeric_limits<double>::infinity()}) {
            head.summary.compileMilliseconds = milliseconds;
            QCOMPARE(encode(fromTree(asTree(head))), encode(head));
        }
        QCOMPARE(encode(fromTree(nlohmann::json::object())), encode(EntryHead()));
    }

    void skipsMembersOfLaterVersions() {
        nlohmann::json later = asTree(fullHead());
        later["more"] = later["summary"]["more"] = later["key"][0]["more"] = {
            {"list", {1, -2, 0.1, nullptr, true, {{"deep", "text"}}}}, {"bytes", nlohmann::json::binary({1, 2})}};
        QCOMPARE(encode(fromTree(later)), encode(fullHead()));
    }

    void keepsAlternativesAndAbsentValues() {
        using Value = std::variant<std::optional<int>, std::map<std::string, Bytes>, std::vector<bool>>;
        for (const Value& value : {Value(), Value(std::optional(-1)), Value(std::vector{true, false}),
                                   Value(std::map<std::string, Bytes>{{"\xff", {0, 1}}})})
            QVERIFY(decode<Value>(encode(value)) == value);
    }

    void refusesNestingThatWouldExhaustTheStack() {
        Bytes deep{0xA1, 0x61, 'x'};
        deep.insert(deep.end(), 1'000'000, 0x81);
        KP_REFUSES(decode<EntryHead>(deep), "nested too deeply");
    }

    void refusesWhatIsCutAndSurvivesAnyOtherDamage() {
        EntryHead head = fullHead();
        head.key.pop_back();
        const Bytes intact = encode(head);
        for (std::size_t length = 0; length < intact.size(); ++length)
            QVERIFY_THROWS_EXCEPTION(Error, decode<EntryHead>(ByteView(intact).first(length)));
        std::mt19937 random(1);
        int refusals = 0;
        for (int turn = 0; turn < 20'000; ++turn) {
            Bytes changed = intact;
            changed[random() % changed.size()] = random();
            try {
                QVERIFY(decode<EntryHead>(changed).dependencies.size() < changed.size());
            } catch (const Error&) {
                ++refusals;
            }
        }
        QVERIFY(refusals > 0);
    }
};

KP_TEST(CodecTest)

} // namespace kp::test

#include "codec_test.moc"
