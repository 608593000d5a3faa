#include "core/device/statistics.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <random>

using namespace kp;

class SpeedupTest : public QObject {
    Q_OBJECT

    /// Rounds with 1% of noise, an outlier now and then, and a drift that falls on both.
    static Speedup race(double ratio, std::mt19937& random, std::size_t rounds = 40) {
        std::normal_distribution<double> noise(1, 0.01);
        std::vector<double> own(rounds);
        std::vector<double> baseline(rounds);
        for (std::size_t round = 0; round < rounds; ++round) {
            const auto time = [&] {
                return static_cast<double>(100 + round) * noise(random) * (random() % 20 == 0 ? 3 : 1);
            };
            own[round] = time();
            baseline[round] = time() * ratio;
        }
        return judgeSpeedup(own, baseline);
    }

private Q_SLOTS:
    void noiseIsNoDifferenceAndThreePercentIs() {
        std::mt19937 random(1);
        int falseAlarms = 0;
        int found = 0;
        int covered = 0;
        for (int trial = 0; trial < 500; ++trial) {
            falseAlarms += race(1, random).verdict != Speedup::Verdict::TooClose ? 1 : 0;
            const Speedup faster = race(1.03, random);
            found += faster.verdict == Speedup::Verdict::Faster ? 1 : 0;
            covered += faster.low <= 1.03 && faster.high >= 1.03 ? 1 : 0;
        }
        QVERIFY2(falseAlarms <= 5 && found >= 490 && covered >= 490,
                 fmt::format("{} {} {}", falseAlarms, found, covered).c_str());
    }

    void wordsTheVerdictEitherWayRound() {
        const std::vector<double> quick(10, 100);
        const std::vector<double> slow(10, 131);
        QCOMPARE(judgeSpeedup(quick, slow).headline(), "1.31× faster");
        QCOMPARE(judgeSpeedup(slow, quick).headline(), "1.31× slower");
        QCOMPARE(judgeSpeedup(slow, quick).interval(), "1.310× to 1.310×");
        QCOMPARE(judgeSpeedup(slow, slow).headline(), "too close to call");
    }

    void tooLittleEvidenceCallsNothing() {
        std::mt19937 random(1);
        QCOMPARE(race(2, random, 7).verdict, Speedup::Verdict::TooClose);
        QVERIFY2(judgeSpeedup(std::vector(40, 1.024), std::vector(40, 1.056)).verdict == Speedup::Verdict::TooClose,
                 "That is one tick of the timer.");
    }
};

KP_TEST(SpeedupTest)

#include "speedup_test.moc"
