#include "core/cache/foreign/json.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

namespace kp::test {

class ForeignJsonTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void takesWhatPythonWrites() {
        const std::string text =
            replaceAll("{'nan': NaN, 'limits': [-Infinity, Infinity, 1e-07], 'note': 'a: NaN \\u00e9\\'',\n"
                       " 'none': null, 'on': true, 'names': ['x', 'y'], 'empty': [], 'pairs': [['a', 1], 2],\n"
                       " 'target': {'arch': 90, 'more': []}, 'big': 123456789012345678901234567890}",
                       "'", "\"");
        QVERIFY(foreign::isJsonObject(text));
        std::string members;
        for (const NamedContents& member : foreign::readJsonMembers(text))
            members += member.name + '=' + member.text + '|';
        const std::string expected = "nan=NaN|limits=-Infinity, Infinity, 1e-07|note=a: NaN é\"|none=|on=true|"
                                     "names=x, y|empty=|pairs=[[\"a\", 1], 2]|target={\"arch\": 90, \"more\": []}|"
                                     "big=123456789012345678901234567890|";
        QCOMPARE(members, expected);
        for (std::size_t length = 0; length < text.size(); ++length)
            QVERIFY2(!foreign::isJsonObject(std::string_view(text).substr(0, length)), text.c_str() + length);
    }

    void refusesAllButOneWholeObject() {
        for (const char* text : {"[]", "1", "{} {}", "{\"a\": 1,}", "{\"a\": 01}", "{\"a\": \"\xff\"}", "{\"a\": nan}"})
            QVERIFY2(!foreign::isJsonObject(text), text);
        QVERIFY(!foreign::isJsonObject(std::string("{}\0x", 4)));
        QVERIFY(!foreign::isJsonObject('{' + std::string(1U << 20U, ' ') + '}'));
        QVERIFY(foreign::isJsonObject(" {}\n"));
    }

    void overflowsOnNoNestingOrExponent() {
        const std::string deep = std::string(400'000, '[') + std::string(400'000, ']');
        const std::string text = "{\"deep\": " + deep + ", \"tiny\": 0.000000000000000001e-2147483639}";
        QVERIFY(foreign::isJsonObject(text));
        const std::vector<NamedContents> members = foreign::readJsonMembers(text);
        QVERIFY(members.at(0).text == deep);
        QCOMPARE(members.at(1).text, "0.000000000000000001e-2147483639");
    }
};

KP_TEST(ForeignJsonTest)

} // namespace kp::test

#include "json_test.moc"
