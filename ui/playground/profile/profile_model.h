#pragma once

#include "core/device/profile.h"
#include "ui/kit/source_lines.h"

#include <QAbstractTableModel>

namespace kp::ui {

/// A row for each source line of a profile.
class ProfileModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Line, Source, Instructions, ActiveLanes, GlobalSectors, SharedWavefronts, ColumnCount };
    enum Role {
        RawValue = Qt::UserRole,
        BarLength,   ///< From 0 to 1; nothing where the cell has no bar.
        WasteLength, ///< The part of that which is beyond the ideal.
    };

    using QAbstractTableModel::QAbstractTableModel;

    /// Lines of `source` go by their number alone.
    void setProfile(Profile profile, SourceLines lines, const std::filesystem::path& source);
    const LineProfile& at(const QModelIndex& index) const;
    QString sourceOf(const LineProfile& line) const;
    /// Invalid for a line that is not in the profile.
    QModelIndex find(const SourcePlace& place) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    QString text(const LineProfile& line, int column) const;
    QVariant barLength(const Counts& counts, int column, int role) const;

    Profile m_profile;
    Counts m_total;
    SourceLines m_lines;
    std::filesystem::path m_source;
    std::array<double, ColumnCount> m_largest{};
};

} // namespace kp::ui
