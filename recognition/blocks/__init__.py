"""Cut a page into a tree of blocks and read its items, without a browser.

Start at `block_tree.page_tree`, or at `page_notices` for what a crawl keeps. A page is read in these steps:

    box_outline                 its text and elements, as arrays
    headings, sections          what its author marked off with headings, tabs and rules
    block_model, block_layout   its blocks, which a fitted model picks among the boxes, and their topics
    text_lines, entries         its links, headlines and lines of text
    notice_classifier           which of those are notices
"""
