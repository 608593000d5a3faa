#include "core/tune/budgeted_search.h"
#include "core/tune/search_space.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <set>

using namespace kp;

class SearchSpaceTest : public QObject {
    Q_OBJECT

    static std::string valuesOf(const std::string& list) {
        return join(parseSweeps({{{"A", list}}}).front().values, " | ");
    }

    static std::string candidatesOf(const std::vector<NamedText>& swept, const std::vector<std::string>& restrictions) {
        const std::vector<Sweep> sweeps = parseSweeps({swept});
        std::string text;
        for (const SweepPoint& choice : listCandidates(sweeps, restrictions, {{"n", "2 * half"}, {"half", "16"}}))
            text += describeConfig(configOf(sweeps, choice)) + "; ";
        return text;
    }

private Q_SLOTS:
    void readsListsAndRanges() {
        QCOMPARE(valuesOf("8, 32..96:32, 64..512:*2"), "8 | 32 | 64 | 96 | 128 | 256 | 512");
        QCOMPARE(valuesOf("1<<4, 1<<5"), "16 | 32");
        QCOMPARE(valuesOf("float, pair<int, int>"), "float | pair<int, int>");
        KP_REFUSES(valuesOf("8..4"), "does not rise");
        KP_REFUSES(valuesOf("0..8:*2"), "does not rise");
        KP_REFUSES(valuesOf("1,,2"), "empty");
        KP_REFUSES(valuesOf("1..4000000000000"), "limit of 10,000 values");
    }

    void restrictionsSeeSweepsWordsBlocksAndTheLaunch() {
        QCOMPARE(candidatesOf({{"A", "3, 4, 8"}, {"B", "1, 8"}}, {"n % A == 0", "A * B <= 32"}),
                 "A=4 B=1; A=4 B=8; A=8 B=1; ");
        QCOMPARE(candidatesOf({{"T", "float, double"}, {"V", "2, 4"}}, {"T == float || V == 2"}),
                 "T=float V=2; T=float V=4; T=double V=2; ");
        QCOMPARE(candidatesOf({{"block", "256, 16x16, 32x32"}}, {"block <= 256 && block.y > 1"}), "block=16x16; ");
        KP_REFUSES(candidatesOf({{"A", "1, 2"}}, {"A > 2"}), "leave none of the 2 combinations");
        KP_REFUSES(candidatesOf({{"A", "1, 2"}}, {"C > 2"}), "The restriction 'C > 2'");
        KP_REFUSES(candidatesOf({{"A", "1..2000"}, {"B", "1..2000"}}, {}), "limit of 1,000,000 combinations");
    }

    void aBudgetIsKeptAndSpentWell() {
        const std::vector<SweepPoint> candidates =
            listCandidates(parseSweeps({{{"A", "0..9"}, {"B", "0..9"}, {"C", "0..9"}, {"D", "0..4"}}}), {}, {});
        const auto timeOf = [](const SweepPoint& choice) {
            return std::pow(choice[0] - 7.0, 2) + std::pow(choice[1] - 2.0, 2) + std::pow(choice[2] - 5.0, 2) +
                   choice[3];
        };
        int hits = 0;
        for (std::uint64_t seed = 0; seed < 10; ++seed) {
            BudgetedSearch search(candidates, 150, seed);
            std::vector<SweepPoint> tried;
            for (auto batch = search.nextBatch({}); !batch.empty(); batch = search.nextBatch(tried)) {
                for (const std::size_t place : batch)
                    tried.push_back(candidates.at(place));
                std::ranges::stable_sort(tried, {}, timeOf);
            }
            QCOMPARE(std::set(tried.begin(), tried.end()).size(), 150U);
            QCOMPARE(tried.size(), 150U);
            hits += timeOf(tried.front()) == 0 ? 1 : 0;
        }
        QVERIFY2(hits >= 8, "Picking at random would find the best of the 5,000 in 3% of the searches.");
    }
};

KP_TEST(SearchSpaceTest)

#include "search_space_test.moc"
