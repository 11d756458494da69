class Reason:
    """Why a run ended. Scrapy's own reasons, such as closespider_pagecount, are recorded as they are."""

    FINISHED = "finished"
    MAX_PAGES = "max_pages"
    MAX_TIME = "max_time"
    INTERRUPTED = "interrupted"
    UNREACHABLE = "unreachable"
    OUR_OUTAGE = "our_outage"  # most sites failed alike
    FAILED = "failed"
