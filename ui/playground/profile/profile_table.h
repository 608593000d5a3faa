#pragma once

#include "core/device/profile.h"
#include "ui/kit/source_lines.h"

#include <QWidget>

class QSortFilterProxyModel;
class QTableView;

namespace kp::ui {

class Label;
class TextTable;

/// A profile's totals over its sortable lines.
class ProfileTable : public QWidget {
    Q_OBJECT

public:
    enum Column { Line, Source, Instructions, ActiveLanes, GlobalSectors, SharedWavefronts };

    ProfileTable();

    /// Selects the most wasteful line.
    void showProfile(const Profile& profile, const SourceLines& lines, const std::filesystem::path& source);
    /// What the figures are of. A caveat, such as that they are sampled, comes first and stands out.
    void setScope(const QString& caveat, const QString& subject);
    void select(const SourcePlace& place);

Q_SIGNALS:
    /// By the user or not.
    void lineSelected(const kp::LineProfile& line, const QString& source);
    /// By a double click or Enter.
    void lineActivated(const kp::ui::SourcePlace& place);

private:
    struct Total {
        Label* number = nullptr;
        Label* remark = nullptr;
    };

    static QLayout* makeTotal(Total& total, const QString& name);
    static void showTotal(const Total& total, const QString& number, const QString& remark, bool isBad);
    void setUpTable();
    QString sourceOf(const LineProfile& line) const;

    Profile m_profile;
    SourceLines m_lines;
    TextTable* m_model;
    QSortFilterProxyModel* m_sorted;
    QTableView* m_table;
    Label* m_caveat;
    Label* m_subject;
    Total m_instructions;
    Total m_lanes;
    Total m_sectors;
    Total m_wavefronts;
};

} // namespace kp::ui
