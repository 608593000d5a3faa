#pragma once

#include "core/analysis/inspect/inspection.h"
#include "ui/kit/task_queue.h"

#include <QTimer>
#include <QWidget>

class QStackedWidget;

namespace kp::ui {

class ComparisonPage;
class InspectionPage;
class Machine;
class Placeholder;

/// Shows what is inside one cache item or binary, or how two items differ. Each call replaces what the last showed,
/// once the files have been read in the background. Asking again for an item that has not changed leaves it be.
class InspectorView : public QWidget {
    Q_OBJECT

public:
    explicit InspectorView(Machine& machine, QWidget* parent = nullptr);

    void showItem(const CacheItem& item);
    void showComparison(const CacheItem& left, const CacheItem& right);
    void showFile(const fs::path& file);
    void clear();

    bool isReading() const { return m_isReading; }

Q_SIGNALS:
    void openRequested(const std::shared_ptr<const kp::Inspection>& ownEntry);
    void launchRequested(const std::filesystem::path& binary);

private:
    /// Returns whether these differ from the items asked for last.
    bool adoptSubject(std::vector<CacheItem> items);
    void inspect(const std::function<Inspection()>& read);
    std::stop_token startReading();
    void finishReading();
    void showPage(QWidget* page);
    void showFailure(const Error& failure);

    Environment m_environment;
    std::vector<CacheItem> m_subject;
    bool m_isReading = false;
    InspectionPage* m_inspection;
    ComparisonPage* m_comparison = nullptr; ///< Made when first asked for.
    QStackedWidget* m_pages;
    Placeholder* m_placeholder;
    QTimer m_patience; ///< What was shown before stays until this ends, so that a quick read does not flash.
    TaskQueue m_queue;
    LatestRequest m_request;
};

} // namespace kp::ui
