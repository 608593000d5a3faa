#pragma once

#include "core/data/buffer_layout.h"
#include "ui/kit/task_queue.h"
#include "ui/model/session/shown_run.h"

#include "ui/kit/theme/theme.h"
#include "ui/model/session/buffer_source.h"
#include "ui/playground/buffers/shown_buffer.h"
#include <QAbstractTableModel>

namespace kp::ui {

/// One buffer as a table, fetched a page at a time as its cells are asked for.
///
/// Qt's views keep a record for every row and count pixels in an int, so the model offers only a stretch of the
/// buffer's rows at a time.
class BufferModel : public QAbstractTableModel {
    Q_OBJECT

public:
    static constexpr std::uint64_t stretchRows = 1U << 17U;

    explicit BufferModel(BufferSource& source, QObject* parent = nullptr);

    /// A buffer that is laid out like the last keeps the view where it is.
    void setBuffer(ShownBuffer shown);
    /// Of After. It may be empty.
    void setFirstPage(Bytes page);

    const BufferLayout& layout() const { return m_layout; }
    std::uint64_t firstRow() const { return m_firstRow; }
    /// Moves to the stretch that holds the row.
    void moveToRow(std::uint64_t row);
    QModelIndex reveal(std::uint64_t element);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

Q_SIGNALS:
    void readFailed(const QString& message);

private:
    struct Cell {
        std::string text = "…";
        Tone tone = Tone::Faint;
        bool isMarked = false; ///< It is wrong, or not finite.
        std::string remark;
    };

    /// The element's bytes, or null while they are on their way.
    const std::uint8_t* bytesOf(BufferLayer layer, std::uint64_t element) const;
    void fetch(BufferLayer layer, std::uint64_t page);
    Cell cellAt(ElementLane place) const;
    void announceValues();

    BufferSource& m_source;
    ShownBuffer m_shown;
    BufferLayout m_layout;
    std::uint64_t m_firstRow = 0;
    std::map<std::pair<BufferLayer, std::uint64_t>, Bytes>
        m_pages; ///< One that has been asked for but has not come is empty.
    bool m_hasFailed = false;
    LatestRequest m_reads;
};

} // namespace kp::ui
