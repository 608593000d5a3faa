#include "core/base/text.h"
#include "tests/bench/window/measuring.h"
#include "tests/support/moved_caches.h"
#include "tests/support/test_registry.h"
#include "ui/cache/cache_model.h"
#include "ui/cache/cache_page.h"
#include "ui/cache/cache_table.h"
#include "ui/cache/filter_bar.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QKeyEvent>
#include <QLineEdit>

namespace kp::bench {
namespace {

template <typename Condition>
void waitFor(Condition isMet) {
    while (!isMet())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QApplication::processEvents(); // Which paints.
}

class CacheBench {
public:
    explicit CacheBench(OpenWindow& window) {
        const StallMeter meter;
        const Stopwatch watch;
        window->setMode(ui::Mode::Cache);
        m_page = window->findChild<ui::CachePage*>();
        m_table = m_page->findChild<ui::CacheTable*>();
        waitFor([this] { return m_page->model().rowCount() > 0 || m_page->isComplete(); });
        report("Cache mode to its first rows", fmt::format("{:.0f} ms", watch.milliseconds()));
        report("Longest stall, making the page", fmt::format("{:.1f} ms", meter.longestMilliseconds()));
        measure("The rest of the scan", [this] { waitFor([this] { return m_page->isComplete(); }); });
        report("Entries", groupDigits(m_page->model().listing().amount.entries));
        if (m_page->model().rowCount() == 0)
            throw badInput("The folder holds no cache entry.");
        reportMemory("after the scan");
    }

    void type() {
        auto& search = *m_page->findChild<ui::FilterBar*>()->searchField();
        const QString word = m_page->model().index(0, 0).data().toString().left(10) + "zq";
        std::vector<double> times;
        const auto press = [&](int key, const QString& text) {
            idle(30);
            const Stopwatch watch;
            QKeyEvent event(QEvent::KeyPress, key, {}, text);
            QApplication::sendEvent(&search, &event);
            settle();
            times.push_back(watch.milliseconds());
        };
        for (const QChar character : word)
            press(Qt::Key_unknown, character);
        while (!search.text().isEmpty())
            press(Qt::Key_Backspace, {});
        report("A key in the search to the painted table", describe(times));
    }

    void arrange() {
        const auto sortBy = [this](CacheColumn column) {
            return [this, column] { m_table->sortByColumn(static_cast<int>(column), Qt::AscendingOrder); };
        };
        measure("Sorting by name", sortBy(CacheColumn::Kernels));
        measure("Selecting all", [this] { m_table->selectAll(); });
        measure("Sorting by size, with all selected", sortBy(CacheColumn::Size));
        m_table->clearSelection();
        auto& grouping = named<QComboBox>("Grouping");
        for (const int choice : {1, 3, 0}) {
            measure("Grouping: " + grouping.itemText(choice).toStdString(), [&] { Q_EMIT grouping.activated(choice); });
        }
        measure("Duplicates", [this] { named<QAbstractButton>("Show only duplicates").click(); });
        named<QAbstractButton>("Show only duplicates").click();
        settle();
        reportMemory("after browsing");
    }

    void purge(const fs::path& folder, bool removes) {
        auto& remove = named<QAbstractButton>("Remove");
        measure("Previewing a purge of everything", [&] {
            m_table->selectAll();
            named<QAbstractButton>("Purge…").click();
            for (const Stopwatch watch; !remove.isEnabled() && watch.milliseconds() < 10'000;)
                idle(1);
        });
        reportMemory("with that preview");
        if (!removes || !remove.isEnabled())
            return;
        for (const auto& [root, amount] : m_page->model().listing().snapshot->folders) {
            if (root != folder && amount.entries > 0)
                throw badInput("Nothing was purged, because {} is listed too.", root.string());
        }
        measure("Purging everything", [&] {
            remove.click();
            waitFor([&progress = named<QWidget>("Purge progress")] { return progress.isHidden(); });
            idle(2000);
        });
        reportMemory("after the purge");
    }

private:
    template <typename Widget>
    Widget& named(const QString& name) const {
        const QList<Widget*> all = m_page->findChildren<Widget*>();
        const auto found = std::ranges::find(all, name, &QWidget::accessibleName);
        if (found == all.end())
            throw systemFailure("The page has no control named {}.", name.toStdString());
        return **found;
    }

    void settle() const {
        waitFor([this] { return !m_page->model().isArranging(); });
    }

    void measure(std::string_view name, const std::function<void()>& act) const {
        const StallMeter meter;
        const Stopwatch watch;
        act();
        settle();
        const double milliseconds = watch.milliseconds();
        idle(100);
        report(name, fmt::format("{:.0f} ms, longest stall {:.1f} ms", milliseconds, meter.longestMilliseconds()));
    }

    static void reportMemory(std::string_view when) {
        report(fmt::format("Peak resident memory {}", when), fmt::format("{:.0f} MB", residentMegabytes()));
    }

    ui::CachePage* m_page = nullptr;
    ui::CacheTable* m_table = nullptr;
};

} // namespace

void measureCache(const fs::path& folder, bool purges) {
    const test::IsolatedHome home;
    const test::MovedCaches places(stateFolder());
    ui::SettingsStore(configFolder() / "settings.json").update([&](ui::Settings& settings) {
        settings.cacheFolders.push_back({folder});
    });
    OpenWindow window(std::nullopt);
    waitFor([&] { return !window->machine().checks().empty(); });
    CacheBench bench(window);
    bench.type();
    bench.arrange();
    bench.purge(folder, purges);
}

} // namespace kp::bench
