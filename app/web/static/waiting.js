// A page with no scene to show. It gives way to one as soon as there is any.
import { follow } from "./feed.js";
import { rememberSeat } from "./sharing.js";

rememberSeat();
follow({ news: () => location.reload(), trouble: (error) => error.params.altered && location.reload() });
