#pragma once

#include "ui/playground/buffers/buffer_page.h"

namespace kp::ui {

class PlotView;

/// The values over their flat index.
class LinePage : public BufferPage {
    Q_OBJECT

public:
    explicit LinePage(BufferSource& source);

    void display(const ShownBuffer& shown) override;
    void reveal(std::uint64_t element) override;

private:
    void moveTo(double first, double count);
    void refetch();

    PlotView* m_plot;
    ShownBuffer m_shown;
    PictureLayout m_layout;
    double m_first = 0;
    double m_count = 0;
    LatestRequest m_request;
};

} // namespace kp::ui
