#include "core/cache/foreign/json_check.h"
#include "tests/support/test_registry.h"

#include <nlohmann/json.hpp>
#include <random>

namespace kp::test {

using nlohmann::json;

/// The readers that stand in for the JSON library where it is too slow must agree with it.
class QuickReadersTest : public QObject {
    Q_OBJECT

private slots:
    void judgesJsonAsTheLibraryDoes() {
        const std::string intact = R"({"a": [1, 20, null, true, false, []], "b": {"c": "text", "d": {}}, "e": 0})";
        constexpr std::string_view letters = "{}[]\",: 01-.e\\\n\x01\xff"
                                             "x";
        std::mt19937 random(1);
        for (int turn = 0; turn < 30'000; ++turn) {
            std::string text = intact;
            for (int edits = turn % 4; edits > 0; --edits)
                text.replace(1 + random() % (text.size() - 1), random() % 2, random() % 2,
                             letters[random() % letters.size()]);
            QVERIFY2(foreign::isJsonObject(text) == json::accept(text), text.c_str());
        }
        QVERIFY(foreign::isJsonObject(R"({"a": NaN})") && !foreign::isJsonObject("[]"));
    }
};

KP_TEST(QuickReadersTest)

} // namespace kp::test

#include "quick_readers_test.moc"
