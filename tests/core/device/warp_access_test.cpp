#include "core/analysis/access/access_explanation.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <bit>
#include <random>
#include <set>

namespace kp::test {
namespace {

using enum MemorySpace;

/// `index` gives each lane's place, in units of its width.
WarpAccess accessOf(MemorySpace space, const std::function<unsigned(unsigned lane)>& index, unsigned width = 4,
                    AccessKind kind = AccessKind::Load) {
    WarpAccess access{
        .pattern = {space, kind, ~0U, width}, .array = space == Global ? "x" : "tile", .elementBytes = width};
    for (unsigned lane = 0; lane < warpLanes; ++lane)
        access.pattern.offsets[lane] = std::uint64_t{index(lane)} * width;
    return access;
}

WarpAccess strided(MemorySpace space, unsigned stride, unsigned width = 4, AccessKind kind = AccessKind::Load) {
    return accessOf(
        space, [=](unsigned lane) { return lane * stride; }, width, kind);
}

std::string textOf(const AccessCost& cost) {
    return fmt::format("{}/{}", cost.actual, cost.ideal);
}

std::string costText(const WarpAccess& access) {
    return textOf(costOf(access.pattern));
}

bool isActive(const AccessPattern& pattern, unsigned lane) {
    return (pattern.lanes >> lane & 1U) != 0;
}

AccessCost sectorsByteByByte(const AccessPattern& pattern) {
    std::set<std::uint64_t> bytes;
    std::set<std::uint64_t> sectors;
    for (unsigned lane = 0; lane < warpLanes; ++lane) {
        for (unsigned byte = 0; isActive(pattern, lane) && byte < pattern.bytesPerLane; ++byte) {
            bytes.insert(pattern.offsets[lane] + byte);
            sectors.insert((pattern.offsets[lane] + byte) / 32);
        }
    }
    return {static_cast<std::uint32_t>(sectors.size()), static_cast<std::uint32_t>((bytes.size() + 31) / 32)};
}

AccessCost wavefrontsWordByWord(const AccessPattern& pattern) {
    std::set<unsigned> pairings{1, 2};
    for (unsigned lane = 0; lane < warpLanes; ++lane) {
        std::erase_if(pairings, [&](unsigned bit) {
            return isActive(pattern, lane) && isActive(pattern, lane ^ bit) &&
                   pattern.offsets[lane] != pattern.offsets[lane ^ bit];
        });
    }
    const unsigned bytesInPhase = pattern.kind == AccessKind::Load && !pairings.empty() ? 256 : 128;
    std::map<unsigned, std::map<unsigned, std::set<std::pair<std::uint64_t, unsigned>>>> phases;
    for (unsigned lane = 0; lane < warpLanes; ++lane) {
        for (unsigned byte = 0; isActive(pattern, lane) && byte < pattern.bytesPerLane; byte += 4) {
            const std::uint64_t word = (pattern.offsets[lane] + byte) / 4;
            phases[lane * pattern.bytesPerLane / bytesInPhase][word % 32].emplace(
                word, pattern.kind == AccessKind::Atomic ? lane : 0);
        }
    }
    AccessCost cost{.ideal = static_cast<std::uint32_t>(phases.size())};
    for (const auto& [phase, banks] : phases) {
        std::size_t most = 0;
        for (const auto& [bank, words] : banks)
            most = std::max(most, words.size());
        cost.actual += most;
    }
    return cost;
}

WarpAccess randomAccess(std::mt19937& random) {
    const auto below = [&](unsigned end) { return static_cast<unsigned>(random() % end); };
    const unsigned start = below(64);
    const unsigned step = below(3) == 0 ? below(70) : below(3);
    const unsigned rowLanes = 1 + below(32);
    const unsigned rowStep = below(80);
    const unsigned noise = below(3) == 0 ? 1 + below(200) : 1;
    const auto index = [&](unsigned lane) {
        return start + lane % rowLanes * step + lane / rowLanes * rowStep + below(noise);
    };
    const MemorySpace space = below(2) == 0 ? Global : Shared;
    const unsigned width = 1U << below(6);
    WarpAccess access = accessOf(space, index, width, static_cast<AccessKind>(below(3)));
    for (unsigned thinning = below(4); thinning > 0; --thinning)
        access.pattern.lanes &= random();
    access.elementBytes = below(14);
    return access;
}

} // namespace

class WarpAccessTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void countsSectors() {
        QCOMPARE(costText(strided(Global, 1)), "4/4");
        QCOMPARE(costText(strided(Global, 1, 16)), "16/16");
        QCOMPARE(costText(strided(Global, 0)), "1/1");
        QCOMPARE(costText(strided(Global, 256)), "32/4");
        QCOMPARE(costText(accessOf(Global, [](unsigned lane) { return 32 - lane; })), "5/4");
    }

    void countsWavefronts() {
        QCOMPARE(costText(strided(Shared, 32)), "32/1");
        QCOMPARE(costText(strided(Shared, 33)), "1/1");
        QCOMPARE(costText(strided(Shared, 1, 1)), "1/1");
        QCOMPARE(costText(strided(Shared, 0, 4, AccessKind::Store)), "1/1");
        QCOMPARE(costText(strided(Shared, 0, 4, AccessKind::Atomic)), "32/1");
        QCOMPARE(costText(strided(Shared, 1, 8)), "2/2");
        QCOMPARE(costText(strided(Shared, 2, 16)), "8/4");
        QCOMPARE(costText(strided(Shared, 0, 16)), "2/2");
        QCOMPARE(costText(accessOf(
                     Shared, [](unsigned lane) { return lane / 2; }, 8)),
                 "1/1");
        QCOMPARE(costText(accessOf(
                     Shared, [](unsigned lane) { return lane % 16; }, 8)),
                 "2/2");
    }

    void agreesWithANaiveCount() {
        std::mt19937 random(11);
        for (int round = 0; round < 5000; ++round) {
            const WarpAccess access = randomAccess(random);
            const AccessPattern& pattern = access.pattern;
            QCOMPARE(costText(access),
                     textOf(pattern.space == Global ? sectorsByteByByte(pattern) : wavefrontsWordByWord(pattern)));
        }
    }

    void explanationAgreesWithTheCost() {
        std::mt19937 random(12);
        for (int round = 0; round < 3000; ++round) {
            const WarpAccess access = randomAccess(random);
            const AccessExplanation explanation = explain(access);
            const bool wastes = explanation.cost.actual > explanation.cost.ideal;
            QCOMPARE(textOf(explanation.cost), costText(access));
            QCOMPARE(explanation.advice.empty(), !wastes);
            QCOMPARE(explanation.lanes.size(), std::size_t(std::popcount(access.pattern.lanes)));
            std::set<std::uint64_t> rounds;
            std::map<std::pair<unsigned, std::uint64_t>, std::uint64_t> served;
            for (const LanePlace& place : explanation.lanes) {
                QVERIFY(wastes || !place.isWasteful);
                rounds.insert(access.pattern.space == Global ? place.unit : place.turn);
                if (access.pattern.space == Shared) // A bank serves one word in a turn.
                    QCOMPARE(served.try_emplace({place.turn, place.unit}, place.offset / 4).first->second,
                             place.offset / 4);
            }
            QCOMPARE(rounds.size(), explanation.cost.actual);
        }
    }

    void explainsGlobalPatterns() {
        QCOMPARE(explain(strided(Global, 1)).headline, "Fully coalesced");
        QCOMPARE(explain(strided(Global, 0)).headline, "Broadcast");

        const AccessExplanation column = explain(strided(Global, 256, 4, AccessKind::Store));
        QCOMPARE(column.headline, "32 sectors where 4 would do");
        KP_CONTAINS(column.sentence, "write 'x' at steps of 256 elements (1,024 bytes)");
        KP_CONTAINS(column.sentence, "moves 1,024 bytes to use 128 (12.5%)");
        KP_CONTAINS(column.advice, "Swap the indices");

        const AccessExplanation shifted = explain(accessOf(Global, [](unsigned lane) { return lane + 1; }));
        KP_CONTAINS(shifted.sentence, "They start 4 bytes into a sector");
        QVERIFY(shifted.lanes.back().isWasteful && !shifted.lanes.front().isWasteful);

        WarpAccess member = strided(Global, 3);
        member.elementBytes = 12;
        KP_CONTAINS(explain(member).sentence, "only 4 bytes of each 12-byte element of 'x'");
        KP_CONTAINS(explain(member).advice, "structure of arrays");

        WarpAccess evenLanes = strided(Global, 1);
        evenLanes.pattern.lanes = 0x55555555;
        KP_CONTAINS(explain(evenLanes).advice, "consecutive threads");

        const AccessExplanation narrow =
            explain(accessOf(Global, [](unsigned lane) { return lane % 4 + lane / 4 * 512; }));
        KP_CONTAINS(narrow.sentence,
                    "Each row of 4 lanes reads consecutive elements of 'x'; the rows start 512 elements");
        KP_CONTAINS(narrow.advice, "widen the block");
        KP_CONTAINS(explain(accessOf(Global, [](unsigned lane) { return lane * lane * 9; })).sentence,
                    "no regular step");
    }

    void explainsSharedPatterns() {
        QCOMPARE(explain(strided(Shared, 33)).headline, "No bank conflict");
        QCOMPARE(explain(strided(Shared, 0, 4, AccessKind::Atomic)).headline, "32 atomics on one address");
        KP_CONTAINS(explain(strided(Shared, 2)).advice, "neighbouring elements of 'tile'");

        const AccessExplanation column = explain(strided(Shared, 32));
        QCOMPARE(column.headline, "32-way bank conflict");
        KP_CONTAINS(column.sentence, "All of them fall into bank 0");
        KP_CONTAINS(column.advice, "rows of 32 elements, pad them to 33");
        QVERIFY(column.lanes.at(7).turn == 7 && column.lanes[7].isWasteful);

        // With two rows of a 16-wide block in the warp, 17 would leave a conflict.
        const AccessExplanation block =
            explain(accessOf(Shared, [](unsigned lane) { return lane % 16 * 16 + lane / 16; }));
        QCOMPARE(block.headline, "8-way bank conflict");
        KP_CONTAINS(block.advice, "rows of 16 elements, pad them to 18");
    }
};

KP_TEST(WarpAccessTest)

} // namespace kp::test

#include "warp_access_test.moc"
