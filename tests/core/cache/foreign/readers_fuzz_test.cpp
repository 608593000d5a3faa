#include "core/base/checksums.h"
#include "core/cache/binary_file.h"
#include "tests/core/cache/foreign/home_with_caches.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <random>

namespace kp::test {
namespace {

/// Lengths and offsets lie at a file's two ends, so most changes go there.
std::string mutated(std::string bytes, std::mt19937& random) {
    const auto below = [&](std::size_t limit) { return random() % std::max<std::size_t>(limit, 1); };
    for (std::size_t left = 1 + below(4); left > 0 && !bytes.empty(); --left) {
        const std::size_t near = below(std::min<std::size_t>(bytes.size(), below(2) == 0 ? 128 : 1500));
        const std::size_t at = std::array{near, near, bytes.size() - 1 - near, below(bytes.size())}[below(4)];
        switch (below(8)) {
        case 0:
            bytes.resize(at);
            break;
        case 1:
            bytes.insert(at, std::string(below(3000), "[{\"\0f"[below(5)]));
            break;
        case 2:
            bytes.erase(at, below(16));
            break;
        case 3:
            bytes.replace(at, 8, 8, '\xFF');
            break;
        case 4:
            bytes.replace(at, 4, 4, '\0');
            break;
        default:
            bytes[at] = static_cast<char>(random());
        }
    }
    return bytes;
}

} // namespace

class CacheFuzzTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    /// KERNELPAD_FUZZ_ROUNDS makes it longer, for a build with sanitizers.
    void survivesAnyContents() {
        const HomeWithCaches home;
        const std::vector<CacheRoot> roots = home.allRoots();
        std::map<fs::path, std::string> originals;
        for (const CacheItem& item : listItems(roots)) {
            for (const fs::path& file : readContents(item).files)
                originals[file] = home.read(file);
        }
        originals[home.path(".nv/ComputeCache/index")] = home.read(".nv/ComputeCache/index");
        originals[home.write(".cupy/kernel_cache/loose.cubin", home.cubin)] = home.cubin;

        std::mt19937 random(20);
        std::map<Tool, int> damagedCounts;
        for (int round = std::max(qEnvironmentVariableIntValue("KERNELPAD_FUZZ_ROUNDS"), 60); round > 0; --round) {
            for (const auto& [file, original] : originals) {
                std::string bytes = random() % 3 == 0 ? original : mutated(original, random);
                if (contains(file.native(), "kernel_cache/") && bytes.size() > 40 && random() % 2 == 0)
                    bytes.replace(0, 40, sha1Hex(asBytes(bytes).subspan(40))); // So that what follows is reached.
                errorOf([&] { unframeBinary(asBytes(bytes)); });
                fs::remove(file);
                if (random() % 20 != 0)
                    home.write(file, bytes);
            }
            std::vector<std::string> notices;
            for (const CacheItem& item : listItems(roots, &notices)) {
                QCOMPARE(item.problem.empty(), item.state == EntryState::Ok);
                QVERIFY(readContents(item).files.size() <= originals.size());
                damagedCounts[item.tool] += item.state == EntryState::Damaged ? 1 : 0;
            }
            QCOMPARE(join(notices, "\n"), "");
        }
        for (const auto& [tool, name] : enumNames(Tool{}))
            QVERIFY2(damagedCounts[tool] > 0, name.data());
    }
};

KP_TEST(CacheFuzzTest)

} // namespace kp::test

#include "readers_fuzz_test.moc"
