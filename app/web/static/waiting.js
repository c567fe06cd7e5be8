// A page with no scene to show. It gives way to one as soon as there is any.
import { follow } from "./feed.js";
import { reload } from "./leaving.js";
import { rememberSeat } from "./sharing.js";

rememberSeat();
follow({ news: reload, trouble: (error) => error.params.altered && reload() });
